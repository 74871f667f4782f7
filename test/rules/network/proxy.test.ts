import { describe, expect, it } from 'vitest';
import { proxy } from '../../../shared/rules/network/proxy.js';
import { aCluster, aTrailEvent } from '../../support/builders.js';
import {
  API_HOST,
  bootCause,
  bootstrapCall,
  bootVerdict,
  configPart,
  heredoc,
  IMAGES,
  mime,
  nodeConfig,
  powerShell,
  script,
  scriptPart,
  toml,
} from '../../support/user-data.js';
import { denied } from '../../support/verdict.js';

const PROXY = 'http://svc:hunter2@proxy.example:3128';
const DROP_IN = '/etc/systemd/system/kubelet.service.d/proxy.conf';
const scripted = (...lines) => ({ userData: mime(configPart(), scriptPart(...lines)) });
const unit = (noProxy, path = DROP_IN) =>
  scripted(heredoc(path, `[Service]\nEnvironment="HTTPS_PROXY=${PROXY}" "NO_PROXY=${noProxy}"`));
const al2 = (...lines) => ({ image: IMAGES.al2, userData: script(...lines, bootstrapCall()) });
const IN_ETC = `echo https_proxy=${PROXY} >> /etc/environment`;
const inConfig = (noProxy) =>
  nodeConfig({}, `  instance: {environment: {default: {HTTPS_PROXY: "${PROXY}", NO_PROXY: "${noProxy}"}}}`);
const STALLED = 'retrying request EC2/DescribeInstances, attempt 9';
const unnamed = (exempt, trail = []) => ({
  image: IMAGES.bottlerocket,
  userData: toml(`[settings.network]\nhttps-proxy = "${PROXY}"\nno-proxy = ["${exempt}"]`),
  console: 'Timed out retrieving private DNS name from EC2: deadline has elapsed',
  evidence: { trail },
});

describe('network/proxy', () => {
  it.each([
    ['the kubelet has a proxy and no exception', unit('localhost'), 'likely'],
    ["only the VPC's range is exempt", unit('10.0.0.0/8,.internal'), 'likely'],
    ['the exception is not a whole label', unit('ks.amazonaws.com'), 'likely'],
    [
      'the kubelet reads an environment file',
      scripted(IN_ETC, heredoc(DROP_IN, 'EnvironmentFile=-/etc/environment')),
      'likely',
    ],
    [
      'systemd gives it to every service',
      scripted(heredoc('/etc/systemd/system.conf.d/p.conf', `DefaultEnvironment=HTTPS_PROXY=${PROXY}`)),
      'likely',
    ],
    ['the NodeConfig sets it', { userData: inConfig('localhost') }, 'likely'],
    [
      'Windows sets it',
      {
        image: IMAGES.windows,
        userData: powerShell().replace(
          '\n',
          `\n[Environment]::SetEnvironmentVariable("HTTPS_PROXY", "${PROXY}", "Machine")\n`,
        ),
      },
      'likely',
    ],
    ['bootstrap.sh asks the proxy for metadata', al2(`export http_proxy=${PROXY}`), 'likely'],
    ['the kubelet does', scripted(heredoc(DROP_IN, `Environment=HTTP_PROXY=${PROXY}`)), 'likely'],
    ['it comes too late for nodeadm', { ...unit('.amazonaws.com'), console: STALLED }, 'likely'],
    [
      'the endpoint is only public',
      { ...unit('localhost'), cluster: aCluster({ eks: { privateAccess: false } }) },
      'possible',
    ],
    [
      'the kubelet got through',
      { ...unit('localhost'), evidence: { trail: [aTrailEvent({ action: 'sts:GetCallerIdentity' })] } },
      'possible',
    ],
    ...['.eks.amazonaws.com', 'amazonaws.com', '*.amazonaws.com', `a, ${API_HOST.toUpperCase()}:443`, '*'].map(
      (entry) => [`${entry} is exempt`, unit(entry), 'clear'],
    ),
    ['the metadata address is exempt', al2(`export http_proxy=${PROXY} no_proxy=169.254.169.254`), 'clear'],
    ['the variable is not exported', al2(`http_proxy=${PROXY}`), 'clear'],
    [
      'sudo drops it',
      { image: IMAGES.al2, userData: script(`export http_proxy=${PROXY}`, `sudo ${bootstrapCall()}`) },
      'clear',
    ],
    ['it is unset again', al2(`export http_proxy=${PROXY}`, 'unset http_proxy'), 'clear'],
    ['only containerd has it', unit('', '/etc/systemd/system/containerd.service.d/p.conf'), 'clear'],
    ['only logins have it', scripted(IN_ETC), 'clear'],
    [
      'Bottlerocket has it',
      { image: IMAGES.bottlerocket, userData: toml(`[settings.network]\nhttps-proxy = "${PROXY}"`) },
      'clear',
    ],
    ["the call for the node's name is lost in it", unnamed('localhost'), 'likely'],
    ['that call is exempt', unnamed('.amazonaws.com'), 'clear'],
    ['that call reached EC2', unnamed('localhost', [aTrailEvent({ outcome: 'denied' })]), 'clear'],
    ['there is none', { console: STALLED }, 'clear'],
    ['the exceptions are looked up', unit('localhost,$(cat /etc/no-proxy)'), 'unchecked'],
    ['user data could not be read', { userData: denied }, 'unchecked'],
  ])('when %s', (_, machine, verdict) => {
    expect(bootVerdict(proxy, machine)).toBe(verdict);
  });

  it('names the proxy, the host and the file, and not the password', () => {
    const cause = bootCause(proxy, unit('localhost'));
    expect(cause.summary).toContain('proxy.example:3128');
    expect(cause.fix).toContain(`add ${API_HOST} to NO_PROXY in ${DROP_IN}`);
    expect(JSON.stringify(cause)).not.toContain('hunter2');
  });
});
