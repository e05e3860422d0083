// An OpenID provider on loopback, for a proxy that ends TLS. It takes any password, and prints each
// ID token that it issues.
//
//   node provider.ts PORT ISSUER CALLBACK
import { generateKeyPairSync, randomUUID } from "node:crypto";
import Provider from "oidc-provider";

const [port, issuer, callback] = process.argv.slice(2);
const teams: Record<string, string[]> = { dev: ["pay"], brief: [] };
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const provider = new Provider(issuer, {
  clients: [{ client_id: "logbook", client_secret: "a secret+/", redirect_uris: [callback] }],
  jwks: { keys: [{ ...privateKey.export({ format: "jwk" }), kid: randomUUID() }] },
  cookies: { keys: [randomUUID()] },
  pkce: { required: () => true },
  claims: { email: ["email"], profile: ["teams"] },
  conformIdTokenClaims: false,
  ttl: { IdToken: (_, token) => (token.available.sub === "brief" ? 20 : 3600) },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, email: `${sub}@example.org`, teams: teams[sub] }),
  }),
});

provider.proxy = true;
provider.use(async (context, next) => {
  // Its own pages would fetch a font from the internet.
  context.set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'");
  await next();
});
provider.on("grant.success", (context) => {
  console.log(`ID token: ${(context.body as { id_token: string }).id_token}`);
});
provider.listen(Number(port), "127.0.0.1");
