// The other side of the service's identities and webhooks, built on libraries that Wardian does not use itself.
//
//   serve PORT                       an OpenID provider with a new key
//   confirm URL LOGIN                what a person does in a browser, in the device flow
//   job ISSUER CLIENT AUDIENCE       prints a job's token
//   verify ISSUER AUDIENCE TOKEN     prints a token's claims, if its issuer's published keys verify it
//   webhook SECRET HEADERS BODY      prints a message, if its signature is right

import console from "node:console";
import { generateKeyPairSync, randomBytes, randomUUID } from "node:crypto";
import process from "node:process";
import { URL, URLSearchParams } from "node:url";

import { createRemoteJWKSet, jwtVerify } from "jose";
import Provider from "oidc-provider";
import { Webhook } from "standardwebhooks";

const { fetch } = globalThis;

const GROUPS = { carol: ["platform", "developers"], dave: ["developers"] };

// A job's client ID is its subject. Two of them get tokens that no service should take.
const JOBS = ["repo:example/shop:pull_request", "repo:example/shop:ref:refs/heads/main", "brief", "symmetric"];

async function job(issuer, client, audience) {
  const fields = { grant_type: "client_credentials", client_id: client, client_secret: "secret", resource: audience };
  const response = await fetch(`${issuer}/token`, { method: "POST", body: new URLSearchParams(fields) });
  return (await response.json()).access_token;
}

function serve(port) {
  const issuer = `http://127.0.0.1:${port}`;
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  const common = { redirect_uris: [], response_types: [] };
  const people = {
    client_id: "wardian",
    token_endpoint_auth_method: "none",
    grant_types: ["urn:ietf:params:oauth:grant-type:device_code", "authorization_code"],
    // Such a client may be sent back to any port of loopback.
    application_type: "native",
    redirect_uris: ["http://127.0.0.1/sign-in/callback"],
    response_types: ["code"],
  };
  const jobs = JOBS.map((client_id) => ({
    client_id,
    client_secret: "secret",
    token_endpoint_auth_method: "client_secret_post",
    grant_types: ["client_credentials"],
  }));
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...key, kid: randomUUID() }] },
    clients: [people, ...jobs].map((client) => ({ ...common, ...client })),
    claims: { email: ["email", "email_verified"], profile: ["groups"] },
    conformIdTokenClaims: false,
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.com`, email_verified: sub in GROUPS, groups: GROUPS[sub] ?? [] }),
    }),
    ttl: { ClientCredentials: (_context, _token, client) => (client.clientId === "brief" ? 1 : 300) },
    features: {
      clientCredentials: { enabled: true },
      deviceFlow: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_, audience, { clientId }) => ({
          audience,
          scope: "",
          accessTokenFormat: "jwt",
          jwt: { sign: clientId === "symmetric" ? { alg: "HS256", key: randomBytes(32) } : { alg: "RS256" } },
        }),
      },
    },
  });
  // How a job of GitHub Actions asks for its token.
  provider.use(async (context, next) => {
    if (context.path !== "/actions") return next();
    context.body = { value: await job(issuer, context.get("authorization").split(" ")[1], context.query.audience) };
  });
  provider.listen(Number(port), "127.0.0.1", () => console.log("listening"));
}

async function confirm(start, login) {
  const cookies = new Map();
  let request = { url: start };
  for (let hops = 0; hops < 20; hops++) {
    const headers = { cookie: [...cookies].map((pair) => pair.join("=")).join("; ") };
    const method = request.body ? "POST" : "GET";
    const response = await fetch(request.url, { method, headers, body: request.body, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) cookies.set(...cookie.split(";")[0].split("="));
    const page = await response.text();
    const target = response.headers.get("location") ?? page.match(/<form[^>]* action="([^"]*)"/)?.[1];
    if (!target) return console.log(page);
    const hidden = [...page.matchAll(/type="hidden" name="([^"]*)" value="([^"]*)"/g)].map((match) => match.slice(1));
    const body = new URLSearchParams([...hidden, ["login", login], ["password", "any"]]);
    request = { url: new URL(target, request.url), body: response.headers.has("location") ? undefined : body };
  }
  throw new Error("the sign-in does not end");
}

async function verify(issuer, audience, token) {
  const discovery = await (await fetch(`${issuer}/.well-known/openid-configuration`)).json();
  const { payload } = await jwtVerify(token, createRemoteJWKSet(new URL(discovery.jwks_uri)), { issuer, audience });
  return JSON.stringify(payload);
}

function webhook(secret, headers, body) {
  return JSON.stringify(new Webhook(secret).verify(body, JSON.parse(headers)));
}

const [command, ...parameters] = process.argv.slice(2);
const result = await { serve, confirm, job, verify, webhook }[command](...parameters);
if (result) console.log(result);
