# Prometheus alerts for a fleet of agents, scraped as the job "edge-agent". See docs/monitoring.md.
groups:
  - name: edge-agent
    rules:
      - alert: AgentDown
        expr: up{job="edge-agent"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: AgentRestarting
        expr: changes(process_start_time_seconds{job="edge-agent"}[30m]) > 3
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has started {{ $value }} times in 30 minutes"

      - alert: DeviceDown
        expr: edge_agent_device_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.device }} at {{ $labels.instance }} is down"

      - alert: UplinkDown
        expr: edge_agent_uplink_connected == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot reach {{ $labels.uplink }}, and is storing its messages"

      - alert: BacklogGrowing
        expr: edge_agent_uplink_backlog_messages > 1000 and deriv(edge_agent_uplink_backlog_messages[15m]) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} messages wait at {{ $labels.instance }} for {{ $labels.uplink }}"

      - alert: StoreInTrouble
        expr: edge_agent_store_ok == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The store of {{ $labels.instance }} is nearly full, full or failing"

      - alert: MessagesSetAside
        expr: delta(edge_agent_store_set_aside_messages[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has new messages that were invalid or refused"

      # Cleaning drops duplicates and strays on purpose; these stages drop only what they cannot
      # hold. The second half is for a reason that is counted for the first time.
      - alert: DataLost
        expr: |
          increase(edge_agent_dropped_total{stage=~"intake|rules|store"}[15m]) > 0
          or (edge_agent_dropped_total{stage=~"intake|rules|store"} > 0
              unless edge_agent_dropped_total offset 15m)
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} dropped data in {{ $labels.stage }}: {{ $labels.reason }}"

      - alert: ReloadFailed
        expr: edge_agent_reload_failed == 1
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} runs on its old set-up, and may not start again"

      - alert: RuleSetAside
        expr: edge_agent_rules_set_aside > 0
        labels: { severity: warning }
        annotations:
          summary: "A rule that was added to {{ $labels.instance }} no longer fits its site"

      - alert: ClockNotSet
        expr: edge_agent_clock_set == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The wall clock of {{ $labels.instance }} is not set"
