// Plain JavaScript, found through `main` in package.json. It declares some resources inside an `apply`.
"use strict";

const aws = require("@pulumi/aws");
const pulumi = require("@pulumi/pulumi");

const teams = new pulumi.Config().requireObject("teams");
const account = aws.getCallerIdentityOutput().accountId;
const slug = (name) => name.normalize("NFD").replace(/\p{Mark}/gu, "").toLowerCase();

exports.roles = {};
for (const [team, { members, actions }] of Object.entries(teams)) {
  const users = members.toSorted((a, b) => a.localeCompare(b)).map((member) => new aws.iam.User(slug(member)));
  const trust = aws.iam.getPolicyDocumentOutput({
    statements: [{ actions: ["sts:AssumeRole"], principals: [{ type: "AWS", identifiers: users.map((user) => user.arn) }] }],
  });
  const role = new aws.iam.Role(team, { assumeRolePolicy: trust.json, description: members.join(", ") });
  new aws.iam.RolePolicy(team, {
    role,
    policy: { Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: actions, Resource: "*" }] },
  });
  exports.roles[team] = role.arn;
}

account.apply((id) => {
  new aws.iam.AccountAlias("alias", { accountAlias: `acme-${id.slice(-4)}` });
  pulumi.log.info(`the account is ${id}`);
});
