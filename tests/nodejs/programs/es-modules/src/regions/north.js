export default { replicas: 3 };
