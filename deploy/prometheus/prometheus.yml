global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: turnout
    # Compose gives the name one address for each worker.
    dns_sd_configs:
      - names: [worker]
        type: A
        port: 9464
        refresh_interval: 10s
  - job_name: turnout-server
    dns_sd_configs:
      - names: [server]
        type: A
        port: 8787
        refresh_interval: 10s
