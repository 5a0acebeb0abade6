export default { owner: "platform", retention: { days: 30 } as { days: number } | undefined };
