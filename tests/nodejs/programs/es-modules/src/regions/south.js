export default await Promise.resolve({ replicas: 1 });
