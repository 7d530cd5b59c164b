# One Prometheus job is taken to be one consumer group. Jobs may have any name.
groups:
  - name: turnout-health
    rules:
      # A job that had workers in the last six hours and has none now; failing that, no worker anywhere.
      - alert: TurnoutDown
        expr: |
          (group by (job) (max_over_time(turnout_info[6h])) unless group by (job) (turnout_info))
          or on () absent(turnout_info)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No worker is answering scrapes.
          runbook: docs/operations.md#turnoutdown

      # A liveness probe restarts a stalled worker, which clears the gauge. The window outlasts the restarts.
      - alert: TurnoutStalled
        expr: max by (job, instance) (max_over_time(turnout_stalled[10m])) == 1
        labels: {severity: critical}
        annotations:
          summary: A worker has stopped making progress in the last ten minutes.
          runbook: docs/operations.md#turnoutstalled

      # No worker reports a partition while it changes hands. The window bridges that.
      - alert: TurnoutLagging
        expr: sum by (job) (max by (job, partition) (max_over_time(turnout_lag[2m]))) > 1000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The group is {{ $value | printf "%.0f" }} offsets behind.
          runbook: docs/operations.md#turnoutlagging

      - alert: TurnoutSlow
        expr: histogram_quantile(0.95, sum by (job, le) (rate(turnout_verdict_latency_seconds_bucket[5m]))) > 30
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than one turn in twenty waits over 30 seconds for its verdict.
          runbook: docs/operations.md#turnoutslow

      # Stops are rare, so the window is long and one late stop in twenty is enough.
      - alert: TurnoutStopsSlow
        expr: histogram_quantile(0.95, sum by (job, le) (rate(turnout_stop_latency_seconds_bucket[15m]))) > 5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: More than one stop order in twenty waits over 5 seconds for its signal or verdict.
          runbook: docs/operations.md#turnoutstopsslow

      # increase() misses what a worker counted before its first scrape, so a new worker's total counts too.
      - alert: TurnoutTurnsLost
        expr: |
          sum by (job) (
            increase(turnout_lost_offsets_total[15m]) > 0
            or turnout_lost_offsets_total and on (job, instance) time() - process_start_time_seconds < 900
          ) > 0
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted turns before they were read.
          runbook: docs/operations.md#turnoutturnslost

      - alert: TurnoutDeadLetters
        expr: |
          sum by (job, reason) (
            increase(turnout_dead_letters_total[15m]) > 0
            or turnout_dead_letters_total and on (job, instance) time() - process_start_time_seconds < 900
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: Records went to the dead-letter topic as {{ $labels.reason }}.
          runbook: docs/operations.md#turnoutdeadletters

  - name: turnout-decisions
    rules:
      - alert: TurnoutPrologAbsent
        expr: turnout_prolog_present == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A worker is reading turns by keywords alone.
          runbook: docs/operations.md#turnoutprologabsent

      - alert: TurnoutHighPassthrough
        expr: |
          sum by (job) (increase(turnout_normalizations_total{outcome="passthrough"}[10m]))
          / (sum by (job) (increase(turnout_normalizations_total{outcome!~"off|skipped"}[10m])) >= 20)
          > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: '{{ $value | humanizePercentage }} of turns are read without their rewrite.'
          runbook: docs/operations.md#turnouthighpassthrough

      # At its limit the gauge flickers, as old spending leaves the hour and new spending replaces it.
      - alert: TurnoutBudgetSpent
        expr: max by (job, instance) (max_over_time(turnout_budget_spent[10m])) == 1
        labels: {severity: warning}
        annotations:
          summary: A worker has reached its hourly budget, and has stopped calling the model.
          runbook: docs/operations.md#turnoutbudgetspent

      # The last hour against the day before it. With fewer verdicts, chance alone moves the share that far.
      - alert: TurnoutClarifyRising
        expr: |
          sum by (job) (increase(turnout_verdicts_total{route="clarify"}[1h]))
          / (sum by (job) (increase(turnout_verdicts_total[1h])) >= 200)
          -
          sum by (job) (increase(turnout_verdicts_total{route="clarify"}[1d] offset 1h))
          / (sum by (job) (increase(turnout_verdicts_total[1d] offset 1h)) >= 200)
          > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The share of turns routed clarify is over ten points higher than in the day before.
          runbook: docs/operations.md#turnoutclarifyrising
