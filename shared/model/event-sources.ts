export const KARPENTER_SOURCE = 'karpenter';
/** Auto Mode's controller has reported under this name since September 2025, and under Karpenter's before. */
export const AUTO_MODE_SOURCE = 'eks-auto-mode/compute';
export const SANDBOX_FAILED = 'FailedCreatePodSandBox';
