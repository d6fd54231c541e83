# Temporal's dynamic configuration. By default it reports to its makers' version service.
frontend.enableServerVersionCheck:
  - value: false
