use_default_settings: true
server:
  limiter: false # it would take the workers for bots, and nobody else can reach this instance
search:
  formats: [html, json]
