// case: {"secrets": {"password": "correct-horse"}}
import * as pulumi from "@pulumi/pulumi";

new pulumi.Config().requireSecret("password").apply((password) => {
  throw new Error(`the server refused ${password}`);
});
