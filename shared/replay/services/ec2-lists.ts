import type { FilterPaths } from './ec2-filters.js';

export interface Ec2List {
  /** The field that identifies an item, and the parameter that asks by it. */
  id: string;
  idsParameter: string;
  notFound: string;
  filters: FilterPaths;
  /** Where it is not `Filters`. */
  filtersParameter?: string;
  maxResults?: number;
  /** Whether it takes `IncludeManagedResources`. */
  hides?: boolean;
}

const VPC = { 'vpc-id': 'VpcId' };

/** The lists of a fleet file that `Describe<list>` answers from. */
export const EC2_LISTS = {
  Instances: {
    id: 'InstanceId',
    idsParameter: 'InstanceIds',
    notFound: 'InvalidInstanceID.NotFound',
    hides: true,
    filters: {
      ...VPC,
      'instance-id': 'InstanceId',
      'instance.group-id': 'SecurityGroups.GroupId',
      'instance-state-name': 'State.Name',
      'subnet-id': 'SubnetId',
      'image-id': 'ImageId',
      'private-ip-address': 'PrivateIpAddress',
      'private-dns-name': 'PrivateDnsName',
      'network-interface.network-interface-id': 'NetworkInterfaces.NetworkInterfaceId',
    },
  },
  Images: {
    id: 'ImageId',
    idsParameter: 'ImageIds',
    notFound: 'InvalidAMIID.NotFound',
    filters: { 'image-id': 'ImageId' },
  },
  NetworkInterfaces: {
    id: 'NetworkInterfaceId',
    idsParameter: 'NetworkInterfaceIds',
    notFound: 'InvalidNetworkInterfaceID.NotFound',
    hides: true,
    filters: {
      ...VPC,
      'network-interface-id': 'NetworkInterfaceId',
      'subnet-id': 'SubnetId',
      description: 'Description',
      status: 'Status',
      'group-id': 'Groups.GroupId',
      'interface-type': 'InterfaceType',
      'requester-managed': 'RequesterManaged',
      'attachment.instance-id': 'Attachment.InstanceId',
      'private-ip-address': 'PrivateIpAddress',
    },
  },
  Vpcs: { id: 'VpcId', idsParameter: 'VpcIds', notFound: 'InvalidVpcID.NotFound', filters: VPC },
  Subnets: {
    id: 'SubnetId',
    idsParameter: 'SubnetIds',
    notFound: 'InvalidSubnetID.NotFound',
    filters: { ...VPC, 'subnet-id': 'SubnetId' },
  },
  RouteTables: {
    id: 'RouteTableId',
    idsParameter: 'RouteTableIds',
    notFound: 'InvalidRouteTableID.NotFound',
    maxResults: 100,
    filters: {
      ...VPC,
      'route-table-id': 'RouteTableId',
      'association.subnet-id': 'Associations.SubnetId',
      'association.main': 'Associations.Main',
    },
  },
  NatGateways: {
    id: 'NatGatewayId',
    idsParameter: 'NatGatewayIds',
    notFound: 'NatGatewayNotFound',
    filtersParameter: 'Filter',
    filters: { ...VPC, 'nat-gateway-id': 'NatGatewayId', 'subnet-id': 'SubnetId', state: 'State' },
  },
  SecurityGroups: {
    id: 'GroupId',
    idsParameter: 'GroupIds',
    notFound: 'InvalidGroup.NotFound',
    filters: { ...VPC, 'group-id': 'GroupId', 'group-name': 'GroupName' },
  },
  NetworkAcls: {
    id: 'NetworkAclId',
    idsParameter: 'NetworkAclIds',
    notFound: 'InvalidNetworkAclID.NotFound',
    filters: {
      ...VPC,
      'network-acl-id': 'NetworkAclId',
      'association.subnet-id': 'Associations.SubnetId',
      default: 'IsDefault',
    },
  },
  VpcEndpoints: {
    id: 'VpcEndpointId',
    idsParameter: 'VpcEndpointIds',
    notFound: 'InvalidVpcEndpointId.NotFound',
    filters: { ...VPC, 'vpc-endpoint-id': 'VpcEndpointId', 'service-name': 'ServiceName' },
  },
  DhcpOptions: {
    id: 'DhcpOptionsId',
    idsParameter: 'DhcpOptionsIds',
    notFound: 'InvalidDhcpOptionID.NotFound',
    filters: { 'dhcp-options-id': 'DhcpOptionsId' },
  },
} satisfies Record<string, Ec2List>;

export type Ec2ListName = keyof typeof EC2_LISTS;
