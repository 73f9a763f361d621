# Each pipeline here has one fault, but for "healthy" and "idle". Each alert must name only its own.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'semel_ready{pipeline="healthy"}', values: 1x60}
      - {series: 'semel_lag{pipeline="healthy"}', values: 500x60}
      - {series: 'semel_commits_seconds_count{pipeline="healthy"}', values: 0+600x60}
      - {series: 'semel_records_in_total{pipeline="healthy"}', values: 0+60000x60}
      - {series: 'semel_dead_letters_total{pipeline="healthy"}', values: 3x60}
      - {series: 'semel_late_records_total{pipeline="healthy"}', values: 3x60}
      - {series: 'semel_rebalances_total{pipeline="healthy"}', values: 2x60}
      - {series: 'semel_sink_failing{pipeline="healthy"}', values: 0x20 1 0x39}
      - {series: 'semel_sink_rejects_total{pipeline="healthy"}', values: 3x60}
      - {series: 'semel_ready{pipeline="idle"}', values: 1x60}
      - {series: 'semel_lag{pipeline="idle"}', values: 0x60}
      - {series: 'semel_commits_seconds_count{pipeline="idle"}', values: 9x60}
      - {series: 'semel_records_in_total{pipeline="idle"}', values: 9x60}
      - {series: 'semel_ready{pipeline="gone"}', values: 1x30 stale}
      - {series: 'semel_ready{pipeline="unready"}', values: 1x20 0x40}
      - {series: 'semel_lag{pipeline="stalled"}', values: 5x60}
      - {series: 'semel_commits_seconds_count{pipeline="stalled"}', values: 9x60}
      - {series: 'semel_lag{pipeline="behind"}', values: 0+100000x60}
      - {series: 'semel_records_in_total{pipeline="behind"}', values: 0+60000x60}
      - {series: 'semel_dead_letters_total{pipeline="dead"}', values: 0x40 1x20}
      - {series: 'semel_late_records_total{pipeline="late"}', values: 0x40 1x20}
      - {series: 'semel_rebalances_total{pipeline="moving"}', values: 0+2x60}
      - {series: 'semel_sink_failing{pipeline="failing"}', values: 0x30 1x30}
      - {series: 'semel_sink_rejects_total{pipeline="rejecting"}', values: 0x40 1x20}
      - {series: 'semel_ready{pipeline="unready", instance="other"}', values: 1x60}
      - {series: 'semel_ready{pipeline="cut-off"}', values: 1x30 0x30}
      - {series: 'semel_lag{pipeline="stalled", instance="other"}', values: NaN+0x60}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 45m
        exp_samples:
          - {labels: 'ALERTS{alertname="SemelGone", alertstate="firing", pipeline="gone", severity="critical"}', value: 1}
          - {labels: 'ALERTS{alertname="SemelNotReady", alertstate="firing", pipeline="unready", severity="warning"}', value: 1}
          - {labels: 'ALERTS{alertname="SemelStalled", alertstate="firing", pipeline="stalled", severity="critical"}', value: 1}
          - {labels: 'ALERTS{alertname="SemelFallingBehind", alertstate="firing", pipeline="behind", severity="warning"}', value: 1}
          - {labels: 'ALERTS{alertname="SemelDeadLetters", alertstate="firing", pipeline="dead", severity="warning"}', value: 1}
          - {labels: 'ALERTS{alertname="SemelLateRecords", alertstate="firing", pipeline="late", severity="warning"}', value: 1}
          - {labels: 'ALERTS{alertname="SemelRebalancing", alertstate="firing", pipeline="moving", severity="warning"}', value: 1}
          - {labels: 'ALERTS{alertname="SemelSinkFailing", alertstate="firing", pipeline="failing", severity="critical"}', value: 1}
          - {labels: 'ALERTS{alertname="SemelSinkRejects", alertstate="firing", pipeline="rejecting", severity="warning"}', value: 1}
          - {labels: 'ALERTS{alertname="SemelNoneReady", alertstate="firing", pipeline="cut-off", severity="critical"}', value: 1}
