# promtool test rules deploy/prometheus/alerts.test.yml
# Samples are a minute apart. In each test, the jobs that are not expected must stay quiet.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: one job's workers are gone, while another's are only replaced
    interval: 1m
    input_series:
      - {series: 'turnout_info{job="gone", instance="a"}', values: 1x10 stale}
      - {series: 'turnout_info{job="rolled", instance="old"}', values: 1x10 stale}
      - {series: 'turnout_info{job="rolled", instance="new"}', values: _x13 1x20}
    alert_rule_test:
      - {alertname: TurnoutDown, eval_time: 12m, exp_alerts: []}
      - alertname: TurnoutDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: gone, severity: critical}
            exp_annotations: &down
              summary: No worker is answering scrapes.
              runbook: docs/operations.md#turnoutdown

  - name: the only job is down, for longer than the rule remembers its name
    interval: 1m
    input_series:
      - {series: 'turnout_info{job="only", instance="a"}', values: 1x10 stale}
    alert_rule_test:
      - alertname: TurnoutDown
        eval_time: 15m
        exp_alerts:
          - {exp_labels: {job: only, severity: critical}, exp_annotations: *down}
      - alertname: TurnoutDown
        eval_time: 7h
        exp_alerts:
          - {exp_labels: {severity: critical}, exp_annotations: *down}

  - name: a stall is still reported while its worker is being restarted
    interval: 1m
    input_series:
      - {series: 'turnout_stalled{job="turnout", instance="stuck"}', values: 0 0 1 stale _x4 0 1 0x20}
      - {series: 'turnout_stalled{job="turnout", instance="well"}', values: 0x30}
    alert_rule_test:
      - {alertname: TurnoutStalled, eval_time: 1m, exp_alerts: []}
      - alertname: TurnoutStalled
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: turnout, instance: stuck, severity: critical}
            exp_annotations:
              summary: A worker has stopped making progress in the last ten minutes.
              runbook: docs/operations.md#turnoutstalled
      - {alertname: TurnoutStalled, eval_time: 25m, exp_alerts: []}

  - name: lag adds up over partitions, lasts through a rebalance, and counts a partition once
    interval: 1m
    input_series:
      - {series: 'turnout_lag{job="behind", instance="a", partition="0"}', values: 700x5 stale}
      - {series: 'turnout_lag{job="behind", instance="b", partition="0"}', values: _x7 700x10}
      - {series: 'turnout_lag{job="behind", instance="b", partition="1"}', values: 700x20}
      - {series: 'turnout_lag{job="seen twice", instance="a", partition="0"}', values: 700x20}
      - {series: 'turnout_lag{job="seen twice", instance="b", partition="0"}', values: 700x20}
      - {series: 'turnout_lag{job="burst", instance="a", partition="0"}', values: 9000x4 0x20}
    alert_rule_test:
      - {alertname: TurnoutLagging, eval_time: 9m, exp_alerts: []}
      - alertname: TurnoutLagging
        eval_time: 11m
        exp_alerts:
          - exp_labels: {job: behind, severity: warning}
            exp_annotations:
              summary: The group is 1400 offsets behind.
              runbook: docs/operations.md#turnoutlagging

  - name: one turn in ten waits too long; one in fifty, or no traffic, is no alert
    interval: 1m
    input_series:
      - {series: 'turnout_verdict_latency_seconds_bucket{job="slow", le="30.0"}', values: 0+90x20}
      - {series: 'turnout_verdict_latency_seconds_bucket{job="slow", le="60.0"}', values: 0+100x20}
      - {series: 'turnout_verdict_latency_seconds_bucket{job="slow", le="+Inf"}', values: 0+100x20}
      - {series: 'turnout_verdict_latency_seconds_bucket{job="quick", le="30.0"}', values: 0+98x20}
      - {series: 'turnout_verdict_latency_seconds_bucket{job="quick", le="60.0"}', values: 0+100x20}
      - {series: 'turnout_verdict_latency_seconds_bucket{job="quick", le="+Inf"}', values: 0+100x20}
      - {series: 'turnout_verdict_latency_seconds_bucket{job="idle", le="30.0"}', values: 0x20}
      - {series: 'turnout_verdict_latency_seconds_bucket{job="idle", le="+Inf"}', values: 5x20}
    alert_rule_test:
      - {alertname: TurnoutSlow, eval_time: 9m, exp_alerts: []}
      - alertname: TurnoutSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: slow, severity: warning}
            exp_annotations:
              summary: More than one turn in twenty waits over 30 seconds for its verdict.
              runbook: docs/operations.md#turnoutslow

  - name: one stop in ten comes late; one in fifty, or no stops, is no alert
    interval: 1m
    input_series:
      - {series: 'turnout_stop_latency_seconds_bucket{job="slow", le="5.0"}', values: 0+9x20}
      - {series: 'turnout_stop_latency_seconds_bucket{job="slow", le="10.0"}', values: 0+10x20}
      - {series: 'turnout_stop_latency_seconds_bucket{job="slow", le="+Inf"}', values: 0+10x20}
      - {series: 'turnout_stop_latency_seconds_bucket{job="quick", le="5.0"}', values: 0+49x20}
      - {series: 'turnout_stop_latency_seconds_bucket{job="quick", le="10.0"}', values: 0+50x20}
      - {series: 'turnout_stop_latency_seconds_bucket{job="quick", le="+Inf"}', values: 0+50x20}
      - {series: 'turnout_stop_latency_seconds_bucket{job="idle", le="5.0"}', values: 0x20}
      - {series: 'turnout_stop_latency_seconds_bucket{job="idle", le="+Inf"}', values: 5x20}
    alert_rule_test:
      - {alertname: TurnoutStopsSlow, eval_time: 1m, exp_alerts: []}
      - alertname: TurnoutStopsSlow
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: slow, severity: critical}
            exp_annotations:
              summary: More than one stop order in twenty waits over 5 seconds for its signal or verdict.
              runbook: docs/operations.md#turnoutstopsslow

  - name: lost turns are reported, also when counted before the first scrape
    interval: 1m
    input_series:
      - {series: 'turnout_lost_offsets_total{job="at start", instance="a"}', values: 40x40}
      - {series: 'process_start_time_seconds{job="at start", instance="a"}', values: 0x40}
      - {series: 'turnout_lost_offsets_total{job="later", instance="a"}', values: 0x3 40x40}
      - {series: 'process_start_time_seconds{job="later", instance="a"}', values: -86400x40}
      - {series: 'turnout_lost_offsets_total{job="long ago", instance="a"}', values: 40x40}
      - {series: 'process_start_time_seconds{job="long ago", instance="a"}', values: -86400x40}
      - {series: 'turnout_lost_offsets_total{job="never", instance="a"}', values: 0x40}
      - {series: 'process_start_time_seconds{job="never", instance="a"}', values: 0x40}
    alert_rule_test:
      - alertname: TurnoutTurnsLost
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: at start, severity: critical}
            exp_annotations: &lost
              summary: Kafka deleted turns before they were read.
              runbook: docs/operations.md#turnoutturnslost
          - {exp_labels: {job: later, severity: critical}, exp_annotations: *lost}
      - {alertname: TurnoutTurnsLost, eval_time: 25m, exp_alerts: []}

  - name: one dead letter is reported with its reason, also when counted before the first scrape
    interval: 1m
    input_series:
      - {series: 'turnout_dead_letters_total{job="turnout", instance="old", reason="not_json"}', values: 0x3 1x40}
      - {series: 'turnout_dead_letters_total{job="turnout", instance="old", reason="too_deep"}', values: 7x40}
      - {series: 'process_start_time_seconds{job="turnout", instance="old"}', values: -86400x40}
      - {series: 'turnout_dead_letters_total{job="turnout", instance="new", reason="no_text"}', values: 1x40}
      - {series: 'turnout_dead_letters_total{job="turnout", instance="new", reason="too_deep"}', values: 0x40}
      - {series: 'process_start_time_seconds{job="turnout", instance="new"}', values: 0x40}
    alert_rule_test:
      - alertname: TurnoutDeadLetters
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: turnout, reason: not_json, severity: warning}
            exp_annotations:
              summary: Records went to the dead-letter topic as not_json.
              runbook: docs/operations.md#turnoutdeadletters
          - exp_labels: {job: turnout, reason: no_text, severity: warning}
            exp_annotations:
              summary: Records went to the dead-letter topic as no_text.
              runbook: docs/operations.md#turnoutdeadletters
      - {alertname: TurnoutDeadLetters, eval_time: 25m, exp_alerts: []}

  - name: the worker without Prolog is named
    interval: 1m
    input_series:
      - {series: 'turnout_prolog_present{job="turnout", instance="bare"}', values: 0x5 1x5}
      - {series: 'turnout_prolog_present{job="turnout", instance="whole"}', values: 1x10}
    alert_rule_test:
      - alertname: TurnoutPrologAbsent
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: turnout, instance: bare, severity: warning}
            exp_annotations:
              summary: A worker is reading turns by keywords alone.
              runbook: docs/operations.md#turnoutprologabsent
      - {alertname: TurnoutPrologAbsent, eval_time: 7m, exp_alerts: []}

  - name: the passthrough rate leaves out what is off or skipped, and needs enough turns
    interval: 1m
    input_series:
      - {series: 'turnout_normalizations_total{job="failing", outcome="passthrough"}', values: 0+3x30}
      - {series: 'turnout_normalizations_total{job="failing", outcome="rewritten"}', values: 0+7x30}
      - {series: 'turnout_normalizations_total{job="failing", outcome="skipped"}', values: 0+50x30}
      - {series: 'turnout_normalizations_total{job="failing", outcome="off"}', values: 0+50x30}
      - {series: 'turnout_normalizations_total{job="cached", outcome="passthrough"}', values: 0+3x30}
      - {series: 'turnout_normalizations_total{job="cached", outcome="rewritten"}', values: 0+7x30}
      - {series: 'turnout_normalizations_total{job="cached", outcome="cached"}', values: 0+10x30}
      - {series: 'turnout_normalizations_total{job="quiet", outcome="passthrough"}', values: 0+1x30}
      - {series: 'turnout_normalizations_total{job="no provider", outcome="passthrough"}', values: 0x30}
      - {series: 'turnout_normalizations_total{job="no provider", outcome="off"}', values: 0+50x30}
    alert_rule_test:
      - {alertname: TurnoutHighPassthrough, eval_time: 9m, exp_alerts: []}
      - alertname: TurnoutHighPassthrough
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: failing, severity: warning}
            exp_annotations:
              summary: 30% of turns are read without their rewrite.
              runbook: docs/operations.md#turnouthighpassthrough

  - name: a budget that flickers at its limit stays reported
    interval: 1m
    input_series:
      - {series: 'turnout_budget_spent{job="turnout", instance="spent"}', values: 0 0 1 0 1 0x30}
      - {series: 'turnout_budget_spent{job="turnout", instance="thrifty"}', values: 0x30}
    alert_rule_test:
      - {alertname: TurnoutBudgetSpent, eval_time: 1m, exp_alerts: []}
      - alertname: TurnoutBudgetSpent
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: turnout, instance: spent, severity: warning}
            exp_annotations:
              summary: A worker has reached its hourly budget, and has stopped calling the model.
              runbook: docs/operations.md#turnoutbudgetspent
      - {alertname: TurnoutBudgetSpent, eval_time: 20m, exp_alerts: []}

  - name: clarify rises from 10% to 40%; a steady high share, more traffic or a few turns is no alert
    interval: 1m
    input_series:
      - {series: 'turnout_verdicts_total{job="rising", route="clarify"}', values: 0+1x180 184+4x60}
      - {series: 'turnout_verdicts_total{job="rising", route="dispatch"}', values: 0+9x180 1626+6x60}
      - {series: 'turnout_verdicts_total{job="steady", route="clarify"}', values: 0+4x240}
      - {series: 'turnout_verdicts_total{job="steady", route="dispatch"}', values: 0+6x240}
      - {series: 'turnout_verdicts_total{job="busier", route="clarify"}', values: 0+1x180 185+5x60}
      - {series: 'turnout_verdicts_total{job="busier", route="dispatch"}', values: 0+9x180 1665+45x60}
      - {series: 'turnout_verdicts_total{job="quiet", route="clarify"}', values: 0x180 1+1x60}
      - {series: 'turnout_verdicts_total{job="quiet", route="dispatch"}', values: 0+2x240}
    alert_rule_test:
      - {alertname: TurnoutClarifyRising, eval_time: 3h, exp_alerts: []}
      - alertname: TurnoutClarifyRising
        eval_time: 4h
        exp_alerts:
          - exp_labels: {job: rising, severity: warning}
            exp_annotations:
              summary: The share of turns routed clarify is over ten points higher than in the day before.
              runbook: docs/operations.md#turnoutclarifyrising
