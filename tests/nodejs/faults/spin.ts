// case: {"options": {"limits": {"cpu": "8s"}}}
function waitUntilReady(state: { isReady: boolean }) {
  while (!state.isReady) continue;
}

waitUntilReady({ isReady: false });
