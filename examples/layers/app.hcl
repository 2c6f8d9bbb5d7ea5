server {
  port    = 8080
  workers = 2 * 4
}
