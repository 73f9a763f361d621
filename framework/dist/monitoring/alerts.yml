# Alert rules for Prometheus. Test a change with: promtool test rules alerts-test.yml
# An instance that cannot tell its lag reports NaN, which the comparisons within the sums leave out.
groups:
  - name: semel
    rules:
      - alert: SemelGone
        expr: group by (pipeline) (max_over_time(semel_ready[1h])) unless group by (pipeline) (semel_ready)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No instance of {{ $labels.pipeline }} reports metrics. Read the last line of its log."}
      - alert: SemelNoneReady
        expr: max by (pipeline) (semel_ready) == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "No instance of {{ $labels.pipeline }} is ready. Kafka may be away."}
      - alert: SemelNotReady
        expr: min by (pipeline) (semel_ready) == 0 and max by (pipeline) (semel_ready) == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "An instance of {{ $labels.pipeline }} is not ready. Its dashboard says why."}
      - alert: SemelStalled
        expr: sum by (pipeline) (semel_lag >= 0) > 0 and sum by (pipeline) (increase(semel_commits_seconds_count[5m])) == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.pipeline }} has input, and commits nothing."}
      - alert: SemelFallingBehind
        expr: sum by (pipeline) (semel_lag >= 0) > 300 * sum by (pipeline) (rate(semel_records_in_total[5m])) and sum by (pipeline) (deriv(semel_lag[10m]) > 0) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.pipeline }} is more than five minutes behind, and its lag grows."}
      - alert: SemelDeadLetters
        expr: sum by (pipeline) (increase(semel_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.pipeline }} has new dead letters. List them with semel redrive."}
      - alert: SemelLateRecords
        expr: sum by (pipeline) (increase(semel_late_records_total[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.pipeline }} has set late records aside."}
      - alert: SemelRebalancing
        expr: max by (pipeline) (increase(semel_rebalances_total[10m])) > 10
        for: 20m
        labels: {severity: warning}
        annotations: {summary: "The tasks of {{ $labels.pipeline }} keep moving."}
      - alert: SemelSinkFailing
        expr: sum by (pipeline) (semel_sink_failing) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "A sink of {{ $labels.pipeline }} cannot write. semel status has its last error."}
      - alert: SemelSinkRejects
        expr: sum by (pipeline) (increase(semel_sink_rejects_total[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "A sink of {{ $labels.pipeline }} has put rows in semel_rejects."}
