// case: {"options": {"grants": {"env": ["GREETING"]}}, "config": {"size": "2"},
//        "environment": {"GREETING": "hello", "WITHHELD": "secret"}}
const { env } = process;
console.log(env.GREETING, env.UNSET, "GREETING" in env, "WITHHELD" in env, Object.hasOwn(env, "UNSET"));
console.log(Object.keys(env).filter((name) => /^(GREETING|WITHHELD)$/.test(name)).sort());

env.NUMBER = 7;
env.WITHHELD = "replaced";
delete env.GREETING;
const copy = { ...env };
console.log([env.NUMBER, copy.NUMBER, copy.WITHHELD, env.GREETING, "GREETING" in copy]);
console.log(JSON.parse(env.PULUMI_CONFIG), env.PULUMI_NODEJS_STACK, process.cwd() === __dirname);
