export { Access, Limits, Plan, Tier } from "./kinds";
