/** Stands for one `createAgentDocs` call. What is kept for it goes when it does. */
export type Instance = object;

/** Gives a function that returns each instance's own value, such as a cache, made on first use. */
export function perInstance<Value>(create: () => Value): (instance: Instance) => Value {
  const values = new WeakMap<Instance, Value>();
  return (instance) => {
    if (!values.has(instance)) values.set(instance, create());
    return values.get(instance) as Value;
  };
}
