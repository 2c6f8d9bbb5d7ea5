server:
  host: localhost
  port: 80
  workers: 1
