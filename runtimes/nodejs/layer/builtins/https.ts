import { client, HttpsAgent } from "#internal/http";
import { refusals } from "#internal/placeholders";

const https = {
  ...refusals("https", "createServer Server"),
  ...client((): HttpsAgent => https.globalAgent),
  Agent: HttpsAgent,
  globalAgent: new HttpsAgent({ keepAlive: true }),
};

export default https;
