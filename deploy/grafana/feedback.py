"""The decisions dashboard's row on what people say of verdicts."""

from deploy.grafana.panels import PER_MINUTE, SHARE, Panel, bars, figure, graph
from deploy.grafana.queries import WHOLE_RANGE, per_minute, rate, share, total

_FEEDBACK = "turnout_feedback_total"
_WRONG = 'outcome!="confirmed"'


def corrections() -> list[list[Panel]]:
    return [_figures(), _counts()]


def _figures() -> list[Panel]:
    def of(where: str, whole: str) -> str:
        return share(rate(_FEEDBACK, where, over=WHOLE_RANGE), rate(whole, over=WHOLE_RANGE))

    return [
        figure(
            "Accuracy in the field",
            "Of the verdicts that people judged, the share that they confirmed. It reads low, because people "
            "report mistakes and a review picks the least sure.",
            of('outcome="confirmed"', _FEEDBACK),
            SHARE,
            empty="No feedback",
        ),
        figure(
            "Not corrected",
            "The share of all verdicts that no one corrected. It reads high: many mistakes go unreported.",
            f"clamp_min(1 - {of(_WRONG, 'turnout_verdicts_total')}, 0)",
            SHARE,
            empty="No turns",
        ),
    ]


def _counts() -> list[Panel]:
    return [
        graph(
            "Feedback",
            "Verdicts a minute that people confirmed, or corrected.",
            {"{{outcome}}": per_minute(_FEEDBACK, by="outcome")},
            PER_MINUTE,
            stacked=True,
        ),
        bars(
            "Corrections by route",
            "Verdicts that people called wrong in the time range, by the route that they had.",
            "route",
            total(_FEEDBACK, _WRONG, by="route"),
        ),
    ]
