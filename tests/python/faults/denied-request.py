import requests

status = requests.get("http://127.0.0.1:9/status").json()
