import { App, BootstraplessSynthesizer, CfnCondition, CfnParameter, CfnResource, Fn, Stack, Token } from 'aws-cdk-lib';
import { CfnRole } from 'aws-cdk-lib/aws-iam';
import { RELAY_INGRESS, Relay } from '../relay.js';
import { BOUNDARY, ROLE_PARAMETERS } from './parameters.js';

const PARAMETERS = {
  VpcId: { Type: 'AWS::EC2::VPC::Id', Description: "The clusters' VPC." },
  SubnetIds: {
    Type: 'List<AWS::EC2::Subnet::Id>',
    Description: 'Subnets that reach the endpoints. No egress is needed.',
  },
  ClusterEndpoints: { Type: 'CommaDelimitedList', Description: 'The only API endpoints that the relay will call.' },
  ClusterSecurityGroupIds: {
    Type: 'CommaDelimitedList',
    Description: "The clusters' security groups. Port 443 of each is opened to the relay.",
  },
  ...ROLE_PARAMETERS,
};

/** The `Relay` construct as plain CloudFormation: templates/relay.yaml. */
export function relayTemplate(outdir: string): object {
  const app = new App({ outdir, analyticsReporting: false });
  const stack = new Stack(app, 'Template', { synthesizer: new BootstraplessSynthesizer() });
  const { ClusterSecurityGroupIds: _ofTheLoop, ...ofTheConstruct } = PARAMETERS;
  for (const [name, { Type }] of Object.entries(ofTheConstruct)) new CfnParameter(stack, name, { type: Type });
  new CfnCondition(stack, 'HasBoundary', {
    expression: Fn.conditionNot(Fn.conditionEquals(Fn.ref('PermissionsBoundary'), '')),
  });
  const list = (name: string) => Token.asList(Fn.ref(name));
  const relay = new Relay(stack, 'Relay', {
    vpcId: Fn.ref('VpcId'),
    subnetIds: list('SubnetIds'),
    clusterEndpoints: list('ClusterEndpoints'),
    // The loop below takes the place of the construct's own.
    clusterSecurityGroupIds: [],
    rolePath: Fn.ref('RolePath'),
  });
  for (const resource of relay.node.findAll().filter(CfnResource.isCfnResource)) {
    resource.overrideLogicalId(resource.cfnResourceType.replace(/.*::/, ''));
    if (resource instanceof CfnRole) resource.addPropertyOverride('PermissionsBoundary', BOUNDARY.arn);
  }

  // A loop names each rule after its group. With numbered slots, a list in another order would collide with itself.
  const ingress = {
    'Ingress&{GroupId}': {
      Type: 'AWS::EC2::SecurityGroupIngress',
      Properties: {
        GroupId: { Ref: 'GroupId' },
        SourceSecurityGroupId: stack.resolve(relay.securityGroupId),
        IpProtocol: RELAY_INGRESS.ipProtocol,
        FromPort: RELAY_INGRESS.fromPort,
        ToPort: RELAY_INGRESS.toPort,
        Description: RELAY_INGRESS.description,
      },
    },
  };
  const { Conditions, Resources } = app.synth().getStackByName(stack.stackName).template;
  return {
    AWSTemplateFormatVersion: '2010-09-09',
    Transform: 'AWS::LanguageExtensions',
    Description: "Rollcall's relay to the private API endpoints of one VPC.",
    Parameters: PARAMETERS,
    Conditions,
    Resources: {
      'Fn::ForEach::Clusters': ['GroupId', { Ref: 'ClusterSecurityGroupIds' }, ingress],
      ...Resources,
    },
  };
}
