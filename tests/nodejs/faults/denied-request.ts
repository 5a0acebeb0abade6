export const status = fetch("http://127.0.0.1:9/status").then((response) => response.status);
