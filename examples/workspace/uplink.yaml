description: What one TCP connection gets from the server in my_server.yaml.
platform: my_server.yaml
transport: tcp
payload_bytes: [4KiB, 1MiB]
duration_s: 1
