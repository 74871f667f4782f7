// A certificate authority made on the spot, so that no key is committed.
import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

const newKeys = () => webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
const validity = () => ({ notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + DAY_MS) });

export const base64 = (text) => Buffer.from(text).toString('base64');

export async function anAuthority() {
  const keys = await newKeys();
  const root = await x509.X509CertificateGenerator.createSelfSigned(
    {
      name: 'CN=kubernetes',
      keys,
      signingAlgorithm: ALGORITHM,
      ...validity(),
      extensions: [
        new x509.BasicConstraintsExtension(true, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      ],
    },
    webcrypto,
  );

  /** A server's certificate for `hosts`, or a client's for a subject such as "CN=admin, O=system:masters". */
  async function issue(subject, hosts = []) {
    const { publicKey, privateKey } = await newKeys();
    const names = hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }));
    const certificate = await x509.X509CertificateGenerator.create(
      {
        subject,
        issuer: root.subject,
        publicKey,
        signingKey: keys.privateKey,
        signingAlgorithm: ALGORITHM,
        ...validity(),
        extensions: [
          new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
          ...(hosts.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
        ],
      },
      webcrypto,
    );
    return {
      cert: `${certificate.toString('pem')}\n`,
      key: KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' }),
    };
  }

  return { ca: `${root.toString('pem')}\n`, issue };
}
