export const ports = { web: 8080, admin: 9090 } as const satisfies Record<string, number>;
