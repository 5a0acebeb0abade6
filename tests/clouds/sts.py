"""Stands before moto's STS, which takes any token. It verifies a web identity as AWS does, and prints its claims.

Its arguments are its port and the issuer's URL. The credentials that it passes on last two seconds.
"""

import json
import re
import ssl
import sys
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from os import environ
from urllib.parse import parse_qsl

import requests
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet

PORT, ISSUER = int(sys.argv[1]), sys.argv[2]


def verified(token):
    discovery = requests.get(f"{ISSUER}/.well-known/openid-configuration", timeout=30).json()
    keys = KeySet.import_key_set(requests.get(discovery["jwks_uri"], timeout=30).json())
    claims = jwt.decode(token, keys, algorithms=["RS256"]).claims
    expected = {"iss": {"value": ISSUER}, "aud": {"value": "sts.amazonaws.com"}, "exp": {}}
    jwt.JWTClaimsRegistry(**{name: {"essential": True, **rule} for name, rule in expected.items()}).validate(claims)
    return claims


def assume_role(form):
    try:
        claims = verified(form["WebIdentityToken"])
    except JoseError as error:
        print(json.dumps({"refused": str(error)}), flush=True)
        return 400, "<ErrorResponse><Error><Code>ExpiredTokenException</Code></Error></ErrorResponse>"
    print(json.dumps({"role": form["RoleArn"], **claims}), flush=True)
    answer = requests.post(environ["AWS_ENDPOINT_URL"], data=form, verify="moto.pem", timeout=30)
    expiry = datetime.now(timezone.utc) + timedelta(seconds=2)
    return answer.status_code, re.sub("<Expiration>[^<]*", f"<Expiration>{expiry:%Y-%m-%dT%H:%M:%SZ}", answer.text)


class Sts(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if form["Action"] == "AssumeRoleWithWebIdentity":
            status, text = assume_role(form)
        else:
            headers = {"Authorization": self.headers["Authorization"]}
            answer = requests.post(
                environ["AWS_ENDPOINT_URL"], data=form, headers=headers, verify="moto.pem", timeout=30
            )
            status, text = answer.status_code, answer.text
        self.send_response(status)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


server = ThreadingHTTPServer(("127.0.0.1", PORT), Sts)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("moto.pem", "key.pem")
server.socket = tls.wrap_socket(server.socket, server_side=True)
print("listening", file=sys.stderr, flush=True)
server.serve_forever()
