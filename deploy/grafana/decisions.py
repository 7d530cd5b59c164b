"""The dashboard of what turns were read as, and on what evidence."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from deploy.grafana.feedback import corrections
from deploy.grafana.panels import COUNT, PER_MINUTE, SHARE, Panel, bars, board, figure, graph, spread
from deploy.grafana.queries import RECENT, WHOLE_RANGE, mean, per_minute, rate, share, total

_VERDICTS = "turnout_verdicts_total"
_NORMALIZATIONS = "turnout_normalizations_total"
_WANTED_A_REWRITE = 'outcome!~"off|skipped"'
_NO_TURNS, _NO_REWRITES = "No turns", "No rewrites"


def decisions() -> Dashboard:
    return board(
        "Decisions",
        "What turns were read as, and on what evidence. Only committed verdicts count.",
        {
            "In the time range": [_figures()],
            "Routes and work": [_routes(), _confidence()],
            "Corrections": corrections(),
            "Route confidence, and a candidate in shadow": [_route_confidence()],
            "Evidence": [_rewrites(), _grammar()],
            "Clarifications and compound turns": [_clarifications(), _clauses()],
        },
    )


def _of_verdicts(metric: str, where: str = "", *, by: str = "", over: str = RECENT) -> str:
    return share(rate(metric, where, by=by, over=over), rate(_VERDICTS, over=over))


def _of_rewrites(metric: str, where: str = "", *, by: str = "", over: str = RECENT) -> str:
    return share(rate(metric, where, by=by, over=over), rate(_NORMALIZATIONS, _WANTED_A_REWRITE, over=over))


def _figures() -> list[Panel]:
    return [
        figure("Verdicts", "One for each user turn.", f"round({total(_VERDICTS)})", COUNT),
        figure(
            "Dispatched",
            "The share of verdicts that start work.",
            _of_verdicts(_VERDICTS, 'route="dispatch"', over=WHOLE_RANGE),
            SHARE,
            empty=_NO_TURNS,
        ),
        figure(
            "Asked back",
            "The share of verdicts routed clarify.",
            _of_verdicts(_VERDICTS, 'route="clarify"', over=WHOLE_RANGE),
            SHARE,
            empty=_NO_TURNS,
        ),
        figure(
            "Passthrough rate",
            "Of the turns that wanted a rewrite, the share that had to be read without one.",
            _of_rewrites(_NORMALIZATIONS, 'outcome="passthrough"', over=WHOLE_RANGE),
            SHARE,
            warn_at=0.2,
            empty=_NO_REWRITES,
        ),
        figure(
            "Cache hit rate",
            "Of the turns that wanted a rewrite, the share that got it without a call.",
            _of_rewrites(_NORMALIZATIONS, 'outcome="cached"', over=WHOLE_RANGE),
            SHARE,
            empty=_NO_REWRITES,
        ),
        figure(
            "Grammar hit rate",
            "The share of verdicts for which the grammar found a reading. It is zero without Prolog.",
            _of_verdicts("turnout_grammar_hits_total", over=WHOLE_RANGE),
            SHARE,
            empty=_NO_TURNS,
        ),
    ]


def _routes() -> list[Panel]:
    return [
        graph(
            "Routes",
            "Verdicts a minute, by route.",
            {"{{route}}": per_minute(_VERDICTS, by="route")},
            PER_MINUTE,
            stacked=True,
        ),
        graph(
            "Share of each route",
            "A change here with steady traffic points to new rules, a new scorer or a failing model.",
            {"{{route}}": _of_verdicts(_VERDICTS, by="route")},
            SHARE,
            stacked=True,
            empty=_NO_TURNS,
        ).max(1),
        bars(
            "Work types",
            "Dispatches in the time range, by the kind of work.",
            "work_type",
            total(_VERDICTS, 'route="dispatch", work_type!="none"', by="work_type"),
        ),
    ]


def _confidence() -> list[Panel]:
    return [
        spread(
            "Confidence",
            "Verdicts a minute, in bands of the probability that their reading is right.",
            per_minute("turnout_confidence_bucket", 'le!="+Inf"', by="le"),
            SHARE,
        ),
        graph(
            "Mean confidence",
            "By route. For dispatch, it is the scorer's estimate of the share of dispatches that are right.",
            {"{{route}}": mean("turnout_confidence", by="route")},
            SHARE,
            empty=_NO_TURNS,
        ).max(1),
        bars(
            "Guards",
            "How often each guard fired in the time range. No score or model overturns a guard.",
            "guard",
            total("turnout_guards_total", by="guard"),
        ),
    ]


def _route_confidence() -> list[Panel]:
    shadow = "turnout_shadow_verdicts_total"
    return [
        graph(
            "Mean route confidence",
            "By route: the estimated share of its verdicts that took the right route.",
            {"{{route}}": mean("turnout_route_confidence", by="route")},
            SHARE,
            empty=_NO_TURNS,
        ).max(1),
        graph(
            "Shadow disagreement",
            "The share of turns for which shadow_scorer takes another route, or only another work type.",
            {"{{differs}}": share(rate(shadow, 'differs!="none"', by="differs"), rate(shadow))},
            SHARE,
            stacked=True,
            empty="No shadow scorer",
        ).axis_soft_max(0.05),
    ]


def _rewrites() -> list[Panel]:
    return [
        graph(
            "Passthrough rate by reason",
            "Of the turns that wanted a rewrite, the share read without one. Each still got its verdict.",
            {"{{reason}}": _of_rewrites("turnout_passthroughs_total", by="reason")},
            SHARE,
            stacked=True,
            empty=_NO_REWRITES,
        ).axis_soft_max(0.05),
        graph(
            "Rewrites and the cache",
            "Of the turns that wanted a rewrite, the share that a call served, and that the cache did.",
            {"{{outcome}}": _of_rewrites(_NORMALIZATIONS, 'outcome=~"rewritten|cached"', by="outcome")},
            SHARE,
            stacked=True,
            empty=_NO_REWRITES,
        ).max(1),
    ]


def _grammar() -> list[Panel]:
    return [
        graph(
            "Grammar hits",
            "The share of verdicts for which the grammar found a reading, whichever tier settled them.",
            {"grammar hit rate": _of_verdicts("turnout_grammar_hits_total")},
            SHARE,
            empty=_NO_TURNS,
        ).max(1),
        graph(
            "Tiers",
            "The share of verdicts that rest on the grammar, on keywords, and on the clarifier.",
            {"{{tier}}": _of_verdicts(_VERDICTS, by="tier")},
            SHARE,
            stacked=True,
            empty=_NO_TURNS,
        ).max(1),
    ]


def _clarifications() -> list[Panel]:
    return [
        graph(
            "Clarifications",
            "Questions asked, and how open requests ended. Dropped means that the answers settled nothing.",
            {"{{status}}": per_minute("turnout_clarifications_total", by="status")},
            PER_MINUTE,
        ),
        graph(
            "Overdue turns",
            "Turns older than max_turn_age. A request or go-ahead among them is asked about, not run.",
            {"overdue": per_minute("turnout_overdue_total")},
            PER_MINUTE,
        ),
    ]


def _clauses() -> list[Panel]:
    return [
        graph(
            "Dropped clauses",
            "Clauses that were listed and not dispatched, beside the steps that compound_dispatch makes.",
            {
                "dropped clauses": per_minute("turnout_dropped_clauses_total"),
                "steps": per_minute("turnout_steps_total"),
            },
            PER_MINUTE,
        ),
        bars(
            "Joins between clauses",
            "How the clauses of compound turns were joined, in the time range.",
            "relation",
            total("turnout_relations_total", by="relation"),
        ),
    ]
