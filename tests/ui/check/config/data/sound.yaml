name: 1.10
listener: { port: 0x50, protocol: http }
app:
  web:
    image: no
    listener: [{ name: a, port: 1 }]
  off: { disabled: yes }
route:
  old:
    a: { path: / }
  b: { type: proxy, next: a, range: [1, 2] }
