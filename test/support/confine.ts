/** Refuses what a confined manifest without these namespaces refuses. The function that it returns allows it again. */
export function confine({ fail }, ...closed) {
  const places = ['', ...closed.map((namespace) => `/namespaces/${namespace}`)];
  const paths = places.flatMap((place) => ['deployments', 'daemonsets'].map((kind) => `/apps/v1${place}/${kind}`));
  const undo = paths.map((only) => fail('kubernetes:shop', '403', { only }));
  return () => undo.map((allow) => allow());
}

export function addDaemonSet({ cluster }, namespace, name) {
  const spec = { template: { spec: { containers: [{ name, image: name }] } } };
  cluster.objects.push({ apiVersion: 'apps/v1', kind: 'DaemonSet', metadata: { namespace, name }, spec });
}
