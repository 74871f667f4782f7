// A handler for the AWS front: what CloudFormation does with a template and moto does not.
import { parse } from 'yaml';

/** Expands each `Fn::ForEach` over a list parameter. */
function expandLoops({ Resources }, parameters) {
  for (const [key, loop] of Object.entries(Resources).filter(([id]) => id.startsWith('Fn::ForEach::'))) {
    const [name, list, body] = loop;
    for (const value of parameters[list.Ref].split(',')) {
      const text = JSON.stringify(body)
        .replaceAll(`&{${name}}`, value.replace(/[^a-z0-9]/gi, ''))
        .replaceAll(JSON.stringify({ Ref: name }), JSON.stringify(value));
      Object.assign(Resources, JSON.parse(text));
    }
    delete Resources[key];
  }
}

function fitForMoto({ Transform: _, ...template }, parameters) {
  expandLoops(template, parameters);
  for (const [id, { Type, Properties }] of Object.entries(template.Resources)) {
    if (Type === 'AWS::SQS::Queue' && Properties.FifoQueue) Properties.QueueName ??= `${id}.fifo`;
    // moto's own would swallow the messages.
    if (Type === 'AWS::Lambda::EventSourceMapping') delete template.Resources[id];
  }
  return template;
}

function parametersIn(form) {
  const keys = [...form].filter(([field]) => field.endsWith('.ParameterKey'));
  return Object.fromEntries(keys.map(([field, key]) => [key, form.get(field.replace(/Key$/, 'Value'))]));
}

export async function cloudFormationGaps(call, next) {
  if (call.action === 'ActivateOrganizationsAccess') {
    const body = `<${call.action}Response><${call.action}Result/></${call.action}Response>`;
    return { status: 200, headers: {}, body };
  }
  if (call.action !== 'CreateChangeSet' && call.action !== 'CreateStack') return next(call);
  const form = new URLSearchParams(call.form);
  const stored = async () => {
    const headers = { ...call.headers, authorization: call.headers.authorization.replace('/cloudformation/', '/s3/') };
    const path = new URL(form.get('TemplateURL')).pathname;
    return (await next({ ...call, action: undefined, method: 'GET', path, headers, body: '' })).body.toString();
  };
  const template = parse(form.get('TemplateBody') ?? (await stored()));
  form.set('TemplateBody', JSON.stringify(fitForMoto(template, parametersIn(form))));
  form.delete('TemplateURL');
  return next({ ...call, body: form.toString() });
}
