/** What the control plane asks of an agent for a fork by snapshot. No client can call these. */
export const copyingOps = {};
