import http.client
import json
import os
import urllib.error
import urllib.request

import httpx
import requests
from fixtures.probe import show

ECHO = os.environ["ECHO_URL"]


def echoed(request, *headers):
    return request["method"], request["url"], request["body"], [request["headers"].get(name) for name in headers]


def opened(path, *arguments, **options):
    return urllib.request.urlopen(urllib.request.Request(ECHO + path, *arguments, **options))


show("urllib", lambda: echoed(json.load(opened("/a?b=c%20d", headers={"X-Team": "ops"})), "x-team", "host"))
show("urllib post", lambda: echoed(json.load(opened("/form", b"a=1")), "content-type", "content-length"))
show("urllib redirect", lambda: opened("/redirect/302/status/201").geturl())
show("urllib repeated", lambda: opened("/repeated").headers.get_all("set-cookie"))
show("urllib timeout", lambda: urllib.request.urlopen(f"{ECHO}/never", timeout=0.05))
try:
    opened("/status/404")
except urllib.error.HTTPError as error:
    print(error.code, error.reason, error.read())

connection = http.client.HTTPConnection(ECHO.removeprefix("http://"))
for body in (bytes(range(256)), iter([b"in ", b"chunks"])):
    connection.request("PUT", "/body", body)
    show("http.client", connection.getresponse().read)

show("requests", lambda: echoed(requests.get(f"{ECHO}/a", params={"q": "é"}, auth=("a", "b")).json(), "authorization"))
show("requests json", lambda: echoed(requests.patch(ECHO, json={"size": 3}).json(), "content-type", "user-agent"))
show("requests empty", lambda: echoed(requests.post(ECHO).json(), "content-length"))
show("requests head", lambda: requests.head(f"{ECHO}/status/200").headers["content-length"])
show("requests history", lambda: [it.status_code for it in requests.get(f"{ECHO}/redirect/307/status/200").history])
show("requests status", lambda: requests.get(f"{ECHO}/status/503").raise_for_status())
show("requests stream", lambda: list(requests.get(f"{ECHO}/status/200", stream=True).iter_content(4)))
show("requests timeout", lambda: requests.get(f"{ECHO}/never", timeout=0.05))
for value in ("é", "voilà".encode()):
    response = requests.get(f"{ECHO}/header", headers={"x-text": value})
    print(ascii(response.headers["x-text"]), response.text)
with requests.Session() as session:
    session.get(f"{ECHO}/repeated")
    show("requests cookies", lambda: echoed(session.get(ECHO).json(), "cookie"))

show("httpx", lambda: echoed(httpx.post(ECHO, json=[1]).json(), "content-type"))
show("httpx timeout", lambda: httpx.get(f"{ECHO}/never", timeout=0.05))
