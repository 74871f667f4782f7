# Generated from infra/ by `npm run docs`.
AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::LanguageExtensions
Description: Rollcall's relay to the private API endpoints of one VPC.
Parameters:
  VpcId:
    Type: AWS::EC2::VPC::Id
    Description: The clusters' VPC.
  SubnetIds:
    Type: List<AWS::EC2::Subnet::Id>
    Description: Subnets that reach the endpoints. No egress is needed.
  ClusterEndpoints:
    Type: CommaDelimitedList
    Description: The only API endpoints that the relay will call.
  ClusterSecurityGroupIds:
    Type: CommaDelimitedList
    Description: The clusters' security groups. Port 443 of each is opened to the relay.
  RolePath:
    Type: String
    Default: /
    AllowedPattern: /(.+/)?
    Description: Rollcall's rolePath.
  PermissionsBoundary:
    Type: String
    Default: ""
    AllowedPattern: "[^:]*"
    Description: The name of a managed policy in this account to use as the permissions boundary of the role. Empty for none.
Conditions:
  HasBoundary:
    Fn::Not:
      - Fn::Equals:
          - Ref: PermissionsBoundary
          - ""
Resources:
  Fn::ForEach::Clusters:
    - GroupId
    - Ref: ClusterSecurityGroupIds
    - Ingress&{GroupId}:
        Type: AWS::EC2::SecurityGroupIngress
        Properties:
          GroupId:
            Ref: GroupId
          SourceSecurityGroupId:
            Fn::GetAtt:
              - SecurityGroup
              - GroupId
          IpProtocol: tcp
          FromPort: 443
          ToPort: 443
          Description: Rollcall relay
  SecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Rollcall relay
      SecurityGroupEgress:
        - CidrIp: 0.0.0.0/0
          Description: Kubernetes API servers
          FromPort: 443
          IpProtocol: tcp
          ToPort: 443
      VpcId:
        Ref: VpcId
  LogGroup:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: 30
    UpdateReplacePolicy: Delete
    DeletionPolicy: Delete
  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Statement:
          - Action: sts:AssumeRole
            Effect: Allow
            Principal:
              Service: lambda.amazonaws.com
        Version: "2012-10-17"
      Description: Rollcall's relay.
      Path:
        Ref: RolePath
      PermissionsBoundary:
        Fn::If:
          - HasBoundary
          - Fn::Sub: arn:${AWS::Partition}:iam::${AWS::AccountId}:policy/${PermissionsBoundary}
          - Ref: AWS::NoValue
      Policies:
        - PolicyDocument:
            Statement:
              - Action:
                  - ec2:CreateNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                  - ec2:DescribeSubnets
                  - ec2:DeleteNetworkInterface
                  - ec2:AssignPrivateIpAddresses
                  - ec2:UnassignPrivateIpAddresses
                Effect: Allow
                Resource: "*"
              - Action:
                  - logs:CreateLogStream
                  - logs:PutLogEvents
                Effect: Allow
                Resource:
                  Fn::GetAtt:
                    - LogGroup
                    - Arn
              - Action:
                  - ec2:CreateNetworkInterface
                  - ec2:DescribeNetworkInterfaces
                  - ec2:DescribeSubnets
                  - ec2:DeleteNetworkInterface
                  - ec2:AssignPrivateIpAddresses
                  - ec2:UnassignPrivateIpAddresses
                Condition:
                  ArnLike:
                    lambda:SourceFunctionArn: arn:*:lambda:*:*:function:*
                Effect: Deny
                Resource: "*"
            Version: "2012-10-17"
          PolicyName: rollcall
  Function:
    Type: AWS::Lambda::Function
    Properties:
      Architectures:
        - arm64
      Code:
        ZipFile: |
          "use strict";var S=Object.defineProperty;var Ee=Object.getOwnPropertyDescriptor;var Re=Object.getOwnPropertyNames;var xe=Object.prototype.hasOwnProperty;var Se=(e,t)=>{for(var n in t)S(e,n,{get:t[n],enumerable:!0})},_e=(e,t,n,r)=>{if(t&&typeof t=="object"||typeof t==
          "function")for(let s of Re(t))!xe.call(e,s)&&s!==n&&S(e,s,{get:()=>t[s],enumerable:!(r=Ee(t,s))||r.enumerable});
          return e};var ze=e=>_e(S({},"__esModule",{value:!0}),e);var Kt={};Se(Kt,{handler:()=>Pt});module.exports=ze(Kt);var ye=require("node:https");var w=class extends Error{constructor(n,r,s,o,a){super(s,a);this.call=n;this.kind=r;this.code=o}call;kind;code;name="\
          CallError"};var D=(e,t)=>e instanceof w&&e.kind===t,U=e=>e instanceof Error?e.message:String(e);var ce=require("node:https");var Oe=new Intl.Segmenter("en",{granularity:"grapheme"});function P(e,t){if(e.length<=t)return e;let n=Oe.segment(
          e).containing(t-1)?.index??0;return`${e.slice(0,n)}\u2026`}var c="[redacted]",Te=[/(AKIA|ASIA)[A-Z\d]{16}\b/,/eyJ[\w-]{8,}(\.[\w-]*){0,4}/,/k8s-aws-v1\.[\w-]+/,/(gh[pousr]|github_pat|dckr_pat|[sr]k_(live|test)|npm|hf|glsa|whsec)_\w{16,}/,
          /(gl(pat|rt|dt)|xox[a-z])-[\w-]{16,}/,/(xapp|sk|tskey|pypi|NRAK)-[\w-]{0,60}?[A-Za-z\d]{20}[\w-]*/,/(hv[sbr]\.|sha256~|AIza|SG\.)[\w-]{16,}(\.[\w-]{16,})?/,
          /AGE-SECRET-KEY-\w+/,/K10[\da-f]{20,64}::\S+/],Ne=[/()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/g,
          /()(?<![\w+/=])(?:[A-Za-z\d+/=]{1,76}\r?\n){1,60}-----END [A-Z ]{0,30}PRIVATE KEY-----/g,/(:\/\/)(?:[^\s/:]*:(?!\d{1,5}\/)(?:(?!:\/\/)[^\s"])*|[^\s/:"]+)(?=@)/g,
          /(:\/\/)[^\s/:"]{1,100}:(?!\d{1,5}\b)[^\n/"@]{1,100}(?=@)/g,/(invalid port \\?":)[^"\n]+|(?<=:\/\/)[^\s/:"]{1,100}:[^\s"]{1,200}(?=\\?": invalid port)/g,
          /((?:^|[\s="']))[\w.@\\-]+:[^\s/@:"'=]+(?=@(?!sha\d)[\w.-]+:\d)/g,/(hooks\.slack\.com\/\w+\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]+/g,
          /(\b(?:Authorization\\?["']?[:=] ?\\?["']?(?:Bearer|Basic|Token|Digest|Negotiate|AWS4-HMAC-SHA256) |(?:Set-)?Cookie: ))[^\r\n"']+/gi,
          /(\b(?:Authorization|AUTHORIZATION)\\?["']?[:=] ?\[?\\?["']?)(?!\[?redacted\])[\w-]{1,40} [^\r\n"']+/g,/(\bauthorization\\?["']?: ?\\?["']?)[A-Z][\w-]{1,40} [^\s"']+(?=["']|\s*$)/gm,
          /(\bBearer )(?![a-z]{1,14}\b(?![-.+/~=]\w))[\w.+/~=-]{8,}/g,/((?:^|\s)(?:-u|-U|--user|--proxy-user)[ =]?["']?[\w.@-]+:)(?!\/\/|node:|serviceaccount:)[^\s"']+/g,
          /(\b(?:login|sshpass|mysql\w{0,5}) (?:[^\s]{1,100} ){0,8}?-p ?)(?:"[^"\n]*"|'[^'\n]*'|\S+)/g,/(\baws configure set \w{0,30}(?:key|token)\w{0,5} |\bvault login )[^\s-]\S*/g,
          new RegExp(`()(?<![\\w-])(?:${Te.map(({source:e})=>e).join("|")})`,"g")],$e=/(?<![\w./-])[a-z\d]{6}\.(?![a-z]{16})[a-z\d]{16}(?![\w-]|\.\w)/g,
          Ie=/(?<![\w+/.:-])[A-Za-z\d+/]{40,}={0,2}/g;function Ce(e){return!/[a-z]/.test(e)||!/[A-Z]/.test(e)?!1:e.length===
          40&&/\d/.test(e)&&/^\w+[+/]/.test(e)?!0:(e.match(/[A-Z]+|[a-z]+|\d+/g)?.length??0)/e.length>.42}var K=(e,t)=>Ne.
          reduce((n,r)=>n.replace(r,(s,o="")=>t?.(o,s.slice(o.length))?s:o+c),e).replace($e,c).replace(Ie,n=>Ce(n)?c:n);var Le=[/(Object \\?'\w{1,20}\\?' is missing in ).+/g,/(error found in #\d{1,9} byte of ).+/g,/(Unhandled [\w -]{1,30} \([^)\n]{0,100}\) userdata: ).+/g,
          /(Failed to shellify |Unable to shellify type .{1,80}Got: ).+/g,/(Invalid format at line \d{1,9} column \d{1,9}: ).+/g,
          /(: line \d{1,9}: )`.+'\r?$/gm,/((?:^|: |\\n) {0,8}\d{1,6} \| ).+/gm,/(["'`]|: )(?:---\\+n)?(?:#cloud-config|#cloud-boothook|#! ?\/[\w/ -]{1,40}|MIME-Version: 1\.0|Content-Type: multipart\/|apiVersion: [\w./]{1,60}|\[settings[\w.-]{0,60}\]|<powershell>)(?:\\+[rn]|(?<=\/)| +\S).+/g,
          /(["'])(?:[^"'\\\n]{0,200}\\+n){1,3} {0,20}(?:- )?[\w.-]{1,60}(?:: | ?= ?)[^\\\n]{0,200}\\+n {0,20}(?:- )?[\w.-]{1,60}(?::| ?=).+/g],
          De=[/((?:^|: )\+{1,9} (?:(?:export|local|readonly) )?(?:\w{1,80}=(?=\S)|[^\s=]{1,200} ))\S.*()/gm,/(\b(?:[Cc]ommand|[Cc]md|[Aa]rg[sv]|[Ee]xec\w{0,6}|[Rr]unning|[Rr]un)\\?["']?[:= ]{1,2}'?[[(]\\?["'][^"'\s]{1,200}["'], ?)\\?["'](?:[^\]\n]|(?<!["'])\]){1,4000}(\]?)/g,
          /([[(][bu]?\\?["'][^"'\s-][^"'\s]{0,200}["'], ?)(?=(?:[bu]?\\?["'][^"'\n]{0,100}["'], ?){0,4}[bu]?\\?["']-)(?:[^\])\n]|(?<!["'])[\])]){1,4000}([\])]?)/g,
          /(\[[\w/][\w./-]{0,200} )(?=(?:[\w.-]{1,40} ){0,3}--?[a-z])[^\]\n]{1,4000}(\]?)/g,/(\b(?:[Aa]rg[sv]|[Cc]md|[Cc]ommand)[:= ]{1,2}\[[\w/][\w./-]{0,200} )[^\]\n]{1,4000}(\]?)/g,
          /(\bCommand '[\w./-]{1,200} ).{1,4000}?(' (?:returned|timed out|died))/g,/((?:(?:^|: )Command: |\bCOMMAND=|\bExec(?:Start|Stop)(?:Pre|Post)?=)[\w./-]{1,200} )(?!\(code=)\S.*?( \(code=.*|$)/gm,
          /(: line \d{1,9}: +\d{1,9} (?:Killed|Aborted|Terminated|Segmentation fault) +(?:\(core dumped\) +)?[^\s(]{1,200} )\S.*()/g];
          function M(e){let t=Le.reduce((n,r)=>n.replace(r,`$1${c}`),e);return De.reduce((n,r)=>n.replace(r,`$1${c}$2`),
          t)}var Ue=/(?<![\w.-])([\w.-]+)(\\?["']?[ \t]{0,8}(?:=>|=|:)[ \t]{0,8}|[ \t]{1,8})/g,_=/\\"(?:(?!\\").)*(?:\\")?|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?/y,
          Z=/(?:\\.|"[^"\s]*"|'[^'\s]*'|[^\s"'\\]|["'](?=\w))+/y,Pe=/[^\r\n]+/y,Ke=/\[redacted\]|[^\s,}\]{[]+/y,Me=/[|>][-+]?[ \t]*\r?\n([ \t]+)[^\r\n]*(?:\r?\n\1[^\r\n]*)*/y,
          Ze=/(password|passwd|passphrase|(^|_)(pass|pwd|pw))(_?\d+)?$/,Be=/password|passwd|passphrase|secret|token|credential|apikey|authkey|(^|_)(pass|pwd|pw|auth|authorization|sig|signature|pat|dsn|psk|license)$|_key(_data|_b64|_base64|_\d+)?$|activation_code/,
          Fe=/_(file|path|dir|arn|name|ref|type|ttl|seconds|provider|config|endpoint|stdin|source)$|^http_tokens$|(^|[_.])(kms|tag|label|taint|public|partition|topology|condition|context)_key$|^no_|^(secrets|secretsmanager)$/,
          We=/^(Client\.|Server\.)?(Invalid|Expired|Missing|Incomplete|Unrecognized|Malformed|No[A-Z])|(Error|Exception|Failure|Failed|NotFound|Match|Required)$/,
          je=/^(arn:|(true|false|null|none|required|optional)$)/i,qe=/^(PATH|HOME|LANG|KUBECONFIG|AWS_(DEFAULT_)?REGION|AWS_PROFILE|CLUSTER_NAME|(HTTPS?|NO)_PROXY)$/i,
          B=e=>e.replace(/([a-z\d])([A-Z])/g,"$1_$2").replace(/[.-]/g,"_").replace(/^_+/,"").toLowerCase();function He(e){
          let t=B(e);return Be.test(t)&&!Fe.test(t)}function p(e,t,n){return e.lastIndex=n,e.exec(t)?.[0]}function Ge(e,t,n,r,s){
          if(/^\\?["']/.test(r))return p(_,e,t)??p(Ke,e,t);let o=Ze.test(B(n));if(r.endsWith(":")&&!/["']/.test(e[t]??"")&&
          (/[:/]$/.test(s)||!/(password|token|secret|key)$/i.test(n))||We.test(n))return;let a=p(_,e,t)??p(Me,e,t);if(a)
          return a;let i=e.slice(t,t+80),l=/[a-z] $/i.test(s)&&/^[a-z]+$/.test(n),u=/^([A-Za-z][a-z]{0,14}|([A-Z][a-z]+){2,6}|[A-Z]{2,5})[:,]? [\w"'/(]/.
          test(i),v=/^[A-Z]?[a-z]{1,14}\.?(\s|$)/.test(i);return o?l&&u?void 0:p(Pe,e,t):u||l&&v?void 0:p(Z,e,t)}function Ve(e,t,n,r,s){
          let o=He(n),a=()=>p(_,e,t)??p(Z,e,t);if(r.includes("=")){let i=s.endsWith('"')&&r==="="?p(/[^"\r\n]+/y,e,t):void 0,
          l=/\b(export|declare -x) $/.test(s)&&!qe.test(n);return o||l?i??a():/^[_.-]*key$/i.test(n)?p(/(?=[a-z_-]{0,40}\d)[\w+/=-]{16,}/iy,
          e,t):void 0}if(o)return r.includes(":")?Ge(e,t,n,r,s):n.startsWith("-")&&e[t]!=="-"?a():void 0}function*Ye(e){
          let t=new RegExp(Ue);for(let n=t.exec(e);n;n=t.exec(e)){let[,r="",s=""]=n,o=t.lastIndex,a=Ve(e,o,r,s,e.slice(Math.
          max(0,n.index-12),n.index));if(!a)continue;t.lastIndex=o+a.length;let[,i="",l=""]=/^(\\?["']|)(.*)/s.exec(a)??
          [],u=i!==""&&l.endsWith(i)?l.slice(0,-i.length):l;u&&!je.test(u)&&(yield{name:r,value:u,at:o+i.length})}}function F(e){
          let t="",n=0;for(let{value:r,at:s}of Ye(e))t+=e.slice(n,s)+c,n=s+r.length;return t+e.slice(n)}var k=new Set(`
            aarch able abort about above absolute accept acceptable access account acl acquire action active actual add
            additional addon addr address admin admission affinity after again against agent ago alias all allocatable
            allocate allocation allow alphanumeric already also always am amazon amazonlinux amd ami amzn an and annotat\
          ion
            anonymous another answer any api apiclient apiserver app appear append application applied applying apr apt
            architecture archive are arg argument arm arn array as asg assert assign assignment associate associated
            association assume at attach attachment attempt attribute audit aug auth authenticate authentication authent\
          icator
            authority authorization authorize auto automatic automatically autoscaler autoscaling availability available\
           avoid
            awk aws back backend background backoff bad balance bare base baseurl bash basic batch be bearer because bec\
          ome
            been before begin behavior being below between beyond big binary bind bit blkid blob block body bool boolean\
           boot
            boothook bootstrap bootstrapper both boto botocore bottlerocket bound boundary box branch broken bucket buff\
          er bug
            build built builtin bundle bus busy but by byte ca cache calico call callback can cancel cancelled candidate\

            cannot capability capable capacity card case cat cause cc cert certificate cfn cgroup chain change channel c\
          har
            character check checksum child chmod chown chrony chronyd chunk cidr cilium cipher claim class clean cleanup\
           clear
            cli client clock close cloud cluster cmd cni code collecting colon column com combination comma command comm\
          ent
            commit common compare comparison compatibility complete completion component compressed compression compute
            condition conf config configprovider configuration configure confirm conflict conn connect connection connec\
          tivity
            consider consistency console constraint construct contact contain containerd content context continue contro\
          l
            controller conversion convert copy cordon core coredns correct corresponding corrupt could couldn count cp c\
          pu
            crash crd create creation credential cri crictl csi csr ctr curl current custom cut cycle daemon daemonset d\
          ata
            datasource datastore date day deadline deadlock deb debug debugging dec decimal declare decode deep default
            deferred define definition degraded delay delegation delete deletion delta demand deny depend dependency dep\
          loy
            deployment deprecated depth dereference desc describe description descriptor deserialize desire destination \
          detach
            details detect detection determine dev device dhcp dial dict did didn diff differences different digest digi\
          t dir
            directory dirty disable disallow discard discover discovered discovery disk dnf dns do docker dockerd docs
            document does doesn doing domain don done double down download dpkg drain drift driver drop dst due dump dup\
          licate
            duration during dynamic each earlier early ebs ec echo ecr edit editor efa effect efs egress either eks eksc\
          tl
            elapsed elb element else email embedded emergency empty enable encode encounter encountered encrypt encrypti\
          on end
            endpoint eni enough ensure entity entry enum env environment envsubst eof ephemeral equal err errno error es\
          cape
            established etc evaluate evaluation event ever evict eviction exact example exceed exception exclude exclusi\
          ve exe
            exec executable execute execution exhausted exist exit expect expiration expire explicit export expr express\
          ion
            extended extension external extra extract fail failure fake fallback falling false family fargate fatal faul\
          t fd
            feature feb fetch few field file filename filesystem fill filter final find fingerprint finished firewall fi\
          rst
            fit fixed flag flannel fleet floating flush follow for forbidden force fork form format formatted formatting\

            forwarding found fqdn frame free fri from fsck fstab full fully func function future gate gateway gb generat\
          e
            generation get getting gib gid git give given giving global go gone got gp gpg gpu grace grant greater grep \
          group
            growpart grpc gunzip gzip had handle handshake happen hard hardware has hash have header health healthy hear\
          tbeat
            held helm help here hidden hint histogram hook host hostname hour how however http iam id identical identifi\
          er
            identity idle ids if ifconfig ignition ignore illegal image imds immediately implement import in inactive in\
          clude
            incompatible incomplete inconsistent incorrect index info information ingress init initial initialization
            initialize inline inode input insecure inspect install installation instance instead insufficient int intege\
          r
            interface internal internet interpreter interrupt interruption interval into invalid io ip ipam ipamd ips ip\
          tables
            ipv irsa is isn issue it item its itself jan job join journalctl jq json jul jun just karpenter kb kernel ke\
          y
            keyword kib kill kind kms known kops kube kubeadm kubeconfig kubectl kubelet kubernetes label lacks large la\
          st
            later latest launch leading lease least left legacy len length less level lib lifecycle like limit line link\
           linux
            list literal liveness ln load local localhost locate location lock log logger logging login long look lookup\
           loop
            lost lower lowercase ls lsblk lvm mac machine main major make malformed managed manager mandatory manifest
            manually many map mapped mapping mar mark marked marker marking marshal marshalling mask match max maximum m\
          ay mb
            md mdadm means medium member memory merge message meta metadata metal method metric mib micro might migrate \
          mime
            min minimum minor minute mirror mirrorlist misbehaving misconfigured mismatch missing mkdir mkfs mode modify\

            modprobe module mon monitor more most mount moved moving ms msg mtu multi multipart multiple must mutating m\
          v name
            nameserver namespace nano nat native nc near need negative neither nerdctl nested nesting net netlink networ\
          k
            never new newline next nic nil no node nodeadm nodeclaim nodeclass nodeconfig nodegroup nodepool nodeup noex\
          ecute
            non none nor normal noschedule not note nothing notice nov now npm nslookup ntp null num number numeric nvid\
          ia
            nvme object obtain occur occurred oci oct octal of off offset oidc ok old on once one only onto oom open ope\
          nssl
            operation operator opt option optional or order origin original os other our out output outside over overflo\
          w
            overlay overridden override own package pair panic parallel param parameter parent parse part partial partit\
          ion
            pass password patch path pattern pause payload peer pem pending per percentage perform perl permanently perm\
          ission
            permit permitted persistent phase pid ping pip pipe pkg placement plane platform please pleg plugin pluto po\
          d
            point policy poll pool port position positive possible post powershell preference preferred prefix prepare
            presence present pressure previous primary principal print printf priority private privileged probe problem \
          proc
            process prod production profile program project property proto protocol provide provision proxy ps public pu\
          ll
            push py python qualified quantity query queue quota quoted random range rate raw re reach read readable read\
          iness
            readonly ready reason reboot received recent recognized recommended reconcile record recovery recursion recu\
          rsive
            ref reference refresh refuse regarding region register registration registry regular reject related relative\

            release reload remaining remote removal remove rename render replace replica reply repo repodata report repo\
          sitory
            request required requirement requires reservation reserved reset resize resolution resolv resolve resource r\
          espond
            response restart restore restricted result retrieve retry return reuse revision revoked right rm role root r\
          ootfs
            route rpc rpm rsync rule run runc running runtime same sandbox sat save sbin scale schedulable schedule sche\
          ma
            scheme schnauzer scope scp script sdk search second secondary secret section security sed see seek segmentat\
          ion
            select selection selector self selinux send sep separate separated separator sequence serialize series serve\
          r
            service serving session set setting setup sh shall shared shell shim short should shouldn show shutdown side\
           sign
            signal signature simple since single site size skip skipped skipping sleep slice slow small smithy snap snap\
          shot
            snapshotter so socket some sorry source space spec special specification specify spot src srv ssh sshd ssl s\
          sm
            stable stack stage stale stalled standard start startup stat state status stderr stdin stdout still stop sto\
          pped
            stopping storage store strategy stream strict string struct sts sub subdomain subject subnet subprocess
            subresource subset subsystem succeeded success successfully such sudo sufficient suffix suitable summary sun\

            sundog supplied support sure svc swap symlink sync syntax sys sysctl system systemctl systemd table tag tagg\
          ing
            taint take tar target task tcp teapot tee temp template temporarily temporary terminal terminate termination\
           test
            text tgz than that the their them then there these they this those though three threshold throttle thu time
            timeout timestamp timezone tip tls tmp to together token tolerate toleration toml too took top total touch t\
          r
            trace traceback traffic trailing transaction transform transport treat triggered true truncated trust try tt\
          l tue
            twice two txt type ubuntu udp uid umount unable unattached unauthenticated unauthorized unavailable unbound
            unconfined undefined under understand unexpected unhandled unhealthy unicast unicode uninitialized union uni\
          t unix
            unknown unless unlock unmarshal unmarshalling unmet unmount unpack unprocessable unreachable unready unrecog\
          nized
            unrecoverable unregister unschedulable unset unsigned unstructured unsupported unterminated until untolerate\
          d
            untrusted unzip up update upgrade upon upstream uri url urllib usage use used user useradd userdata username\
           using
            utc util uuid valid validate validation value var variable variant vcpu vendor verb verbose verifier verify
            version very via virtual volume vpc vs wait want warn was wasn watch we webhook websocket wed were wget what\
           when
            where whether which while who whole whose why will window wire with within without won work workers workload\
           would
            write wrong wrote xargs xfs xlarge yaml yes yet you your yq yum zero zone zypper
          `.trim().split(/\s+/)),Xe=/(?:s|es|ed|ings?|ly|ers?|ies|ied)$/;function E(e){let t=e.toLowerCase();if(k.has(t)||
          t.length>3&&t.endsWith("s")&&k.has(t.slice(0,-1)))return!0;let n=t.replace(Xe,"");return n!==t&&n.length>=3&&[
          "","e","y"].some(r=>k.has(n+r))}var h=e=>e.match(new RegExp("\\p{Lu}?\\p{Ll}+|\\p{Lu}+(?!\\p{Ll})|\\p{L}+|\\p{N}+",
          "gu"))??[],W=e=>Array.from({length:e.length-2},(t,n)=>e.slice(n,n+3)),Je=new Set([...k].flatMap(e=>[e,`${e}s`,
          `${e}ing`].flatMap(W)));function j(e){if(e.length>=3&&E(e))return!0;if(e.length<4)return!1;let t=e.toLowerCase(),
          n=W(t);return n.filter(s=>Je.has(s)).length/n.length>=(/[^aeiouy]{4}/.test(t)?.65:.4)}var R=e=>new RegExp(e.map(({source:t})=>`(?:${t})`).join("|"),"g"),x=R([/\[redacted\]|\[[a-z]{0,8}…$/,/\barn:aws[a-z-]{0,12}:[a-z\d-]{1,40}:[a-z\d-]{0,30}:\w{0,12}:[\w+=,.@/:*-]+/,
          /(?<![\w.-])\d{12}\.dkr[.-]ecr[\w.-]{1,60}\.(?:com|cn|aws)\b(?:\/[a-z\d._/-]+(?::[\w.-]+)?)?/,/(?<![\w.-])[\w.-]{1,200}\.(?:amazonaws\.(?:com|eu)|amazonwebservices\.(?:com|eu)|c2s\.ic\.gov|sc2s\.sgov\.gov|api\.aws|on\.aws|(?:compute|ec2)\.internal)\b/,
          /\b(?:i|ami|sg|sgr|subnet|vpc|vpce|eni|vol|snap|lt|rtb|igw|eigw|nat|acl|tgw|pcx|pl|dopt|cr|r|fs|eipalloc|attach|assoc|svc)-(?:[\da-f]{17}|[\da-f]{8})\b/,
          /\b[Aa]ccount(?:[ _-]?I[Dd])?\\?["']?[:= ]{1,2}\\?["']?\d{12}\b/,/\bAn error occurred \([A-Z][A-Za-z.]{1,80}\)|\bwhen calling the [A-Z][A-Za-z\d]{1,80} operation\b/,
          /\b(?:AROA|AIDA|AIPA)[A-Z\d]{17}\b/,/\b(?:us|eu|ap|sa|ca|me|af|il|mx|cn)(?:-gov|-iso[a-z]?)?-(?:north|south|east|west|central){1,2}-\d[a-z]?\b/,
          /\b[a-z]{1,4}\d[a-z-]{0,8}\.(?:nano|micro|small|medium|\d{0,3}x?large|metal)\b/,/\b(?:\d{1,3}\.){3}\d{1,3}\b|\bip(?:-\d{1,3}){4}\b/,
          /(?<![\w:])(?:[\da-f]{1,4}:){2,7}(?::?[\da-f]{1,4}){0,6}(?![\w:])/,/\b\d{4}[-/]?\d\d[-/]?\d\d[T ]\d\d:?\d\d:?\d\d(?:[.,]\d{1,9})?Z?|\b[IWEF][01]\d[0-3]\d \d\d:[\d:.]+/,
          /\bsha(?:256|512)[:-][\da-f]{4,128}\b|\b(?:containerd|docker|cri-o):\/\/[\da-f]{64}\b/,/\b(?:[Rr]equest[ _-]?(?:ID|[Ii]d)|UID|uid|[Cc]ontainer(?: ?ID)?|[Ss]andbox(?: ?ID)?|KMS key|[Kk]ey ?I[Dd]|pods)\\?["']?[:=/ ]{1,2}\\?["']?(?:[\da-f]{8}-[\da-f-]{27}|[\da-f]{64}|[A-Z\d]{16})\b/,
          /(?<![\w.-])[a-z\d.-]{1,253}_[a-z\d-]{1,63}\([\da-f]{8}-[\da-f-]{27}\)|\bnode-csr-[\w-]{43}/,/\b(?:ec2|eks|eks-auth|ecr|sts|iam|kms|ssm|s3|logs|autoscaling|secretsmanager|elasticloadbalancing):[A-Z][A-Za-z]+\b/,
          /\b(?:webhook|ValidatingAdmissionPolicy) \\?["'][a-z\d.-]{1,253}\\?["']/,/\b(?:Describe|Get|List|Batch|Assume)(?:[A-Z][a-z]+){1,6}\b/,
          /\b(?:[A-Z][a-z]+){1,6}(?:Exception|Error|Exceeded|Denied|NotFound|Failure|Failed|Operation)\b/,/\b(?:aws-node|kube-(?:system|proxy)|cloud-(?:init|final|config)|user-data|scripts[-_]user|eks-bootstrap|x86_64|x509)\b/]),
          Qe=/(?<![\w.+~=/-])(?:file:\/\/)?\/(?:etc|var|usr|opt|run|dev|proc|sys|home|root|tmp|mnt|bin|sbin|lib|lib64|boot|srv|local|data)\b(?:\/[\w.@+*-]*)*|(?<==)\/(?:etc|var|usr|opt|run)(?:\/[\w.@+*-]*)+|\b[A-Z]:(?:\\{1,2}[\w.-]+)+/,
          z=/(?<![\w.-])(?:[A-Za-z\d-]{1,63}\.){1,10}(?:com|net|org|io|aws|dev|cloud|internal|local|corp|lan|example|test|svc|edu|gov|co|uk|de|fr|cn|jp)(?![\w@-]|\.\w)/,
          q=R([Qe,/(?<![\w.-])(?:[a-z\d-]{1,63}\.){1,6}(?:k8s\.io|kubernetes\.io|k8s\.aws|karpenter\.sh|eks\.aws)\/[\w.-]+/,
          z,/(?<=:\/\/)[A-Za-z\d-]{1,63}(?:\.[A-Za-z\d-]{1,63}){0,10}(?=(?::\d{1,5})?(?:[/\s"']|$))/,/(?<![\w.@-])[\w.@-]{1,100}\.(?:service|socket|target|mount|timer|slice|sh|ps1|py|go|rs|rpm|deb|tgz|gz|zip|exe|msi|conf|json|ya?ml|toml|txt|log|crt|pem|repo)(?![\w-]|\.\w)/,
          /(?<![\w-])--[a-z][a-z\d-]{0,60}(?![\w-])/,/(?<![\w.-])[\w.-]{1,40}\[\d{1,7}\]:/,/(?<![^\s"'(])[A-Z][A-Z\d_]{0,60}(?==[^=])/]),
          O=/(?:-[b-df-hj-np-tv-xz24-9]{8,10})?-[b-df-hj-np-tv-xz24-9]{5}(?=$|_)/,et=e=>e.length<=2||/^(?:\d{1,5}|v\d{1,8}(?:(?:alpha|beta)\d)?|(?:\d{1,9}(?:[nmuµ]?s|[mhd]|[KMGT]i?B?)){1,3}|nvme\d+n\d+(?:p\d+)?|[a-z]\d{1,2}[a-z]?|(?:sha|al|amzn)\d{1,4})$/.
          test(e),tt=e=>et(e)||E(e.replace(/\d$/,"")),nt=/(?<!\d)\d{4,5}(?:-\d{4,5}){2}/,H=e=>!nt.test(e)&&e.replace(O,"").
          split(/[^\p{L}\p{N}]+/u).every(t=>tt(t)||h(t).every(n=>E(n)||/^(?:\d|64|v|[A-Z]{1,3})$/.test(n)));function G(e,t,n){let r="",s=0;for(let{0:o,index:a}of e.matchAll(t))r+=n(e.slice(s,a))+o,s=a+o.length;return r+
          n(e.slice(s))}var V="token|password|passphrase|passcode|credentials?|(?:api|access|secret|licen[cs]e|activation|auth)[ _-]?(\
          ?:key|code)",rt="invalid|bad|wrong|incorrect|expired|revoked|rejected|unknown|unrecogni[sz]ed|malformed|with|u\
          sing",st=new RegExp(`\\b((?:(${rt}) (?:[a-z]{1,14} )?(?:${V}|key|secret|licen[cs]e)|${V})(?: is| was| provided\
          | given)?:? )(\\\\?"[^"\\n]{1,200}"|'[^'\\n]{1,200}'|\`[^\`'\\n]{1,200}[\`']|[^\\s"']{1,200})`,"gi"),ot=[/(?<=\b(?:[Kk]ey|[Ss]ecret|[Ll]icen[cs]e) )\S{1,200}(?= (?:is |was |has )?(?:invalid|incorrect|not valid|rejected|refused|revoked|expired))/g,
          /(?<=\bauthorization: [a-z]{1,20} )[^\s"']{1,200}(?=["']|$)/gm,/(?<=(?:^|[\s="'])[\w.@\\-]{1,100}:)[^\s/@:"'=]{1,200}(?=@(?!sha\d)[\w-])/gm,
          /(?<=[?&][\w-]{1,60}=)[^\s&"'\\]{1,2000}/g,/(?<=["']--?[\w-]{0,40}(?:token|password|secret|key)\\?["'], ?\\?["'])[^"'\\\n]{1,200}/g];var at=/[\p{L}\p{N}_-]+/gu;function Y(e,t){return(e.replace(x," ").replace(q," ").match(at)??[]).every(r=>H(r)||
          t(r))}var X=e=>e.replace(/^(\\?["'`‘(]?).*?((?:\\?["'`’)])?[,.:;]?)$/s,`$1${c}$2`),it=(e,t,n)=>t.reduce((r,s)=>r.
          replace(s,o=>Y(o,n)?o:X(o)),e);function ct(e,t,n,r){let s=r.replace(/[,.:;]$/,""),o=l=>!n&&l===s&&/^[A-Z]?[a-z]+$/.
          test(l),a=n&&!/ key:? $/.test(t)&&/^\W?[a-z]+(?:-[a-z\d]+){2,}\W?$/.test(s),i=n&&/^\W?\d{4,}\W?$/.test(s);return Y(
          r,o)&&!a&&!i?e:t+X(r)}var J=e=>it(e.replace(st,ct),ot,()=>!1);var dt=R([x,z]),ee=12,lt=253,ut=/\\[nrt](?=[\da-f]{8})|\\u00[\da-f]{2}|%[\dA-F]{2}|[\w+-]+(?:={1,2}(?![\w"'\\]))?/g,
          te=/[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i,pt=new RegExp(`(?<![a-z\\d])(?:${te.source}|[\\da-f]{16,})(?![a-\
          z\\d])`,"gi"),mt=/^(?:[A-Z\d]{4,6}-){3,7}[A-Z\d]{4,6}$/,gt=new RegExp(`^(?:eks|pvc|fleet)-.*${te.source}$|^mrk\
          -[\\da-f]{32}$|^eni[\\da-f]{11}$|^AWSReservedSSO_.+_[\\da-f]{16}$|[a-z][_-]?20\\d{16}[\\da-f]{8}$|[A-Za-z][\\dA-F]{8\
          }-[\\da-f]{32}(?:-\\d+)?$`),ft=[/(?<=[A-Z][a-z]{3}[A-Za-z\d]{0,60})-[A-Za-z\d]{12,13}$/,/(?<=[a-z]{3})[\dA-F]{8}$/,
          O];function b(e){return h(e).map(n=>(/^\d/.test(n)?.5:j(n)?0:1)*n.length).reduce((n,r)=>n+r,0)/e.replace(/[_+=-]/g,
          "").length}function ht(e){return e.length<ee||/^\d+$/.test(e)?!1:/^(?:0x)?[\da-f]+$/i.test(e)?e.length>=16&&/\d/.
          test(e)&&!e.startsWith("0x"):h(e).length<=2?e.length>=16&&new Set(e).size>=8&&/[a-z]{12}/i.test(e)&&b(e)>.8:b(
          e)>(e.length>=20?.38:.5)}function Q(e){let t=e.split(/[_+=-]+/);if(t.some(ht)||mt.test(e)&&b(e)>.4)return!0;let n=t.
          filter(r=>r.length>=4&&/[A-Z]/.test(r)&&h(r).length>=3);return e.length>=16&&n.length>=2&&b(e)>.5}function bt(e){
          if(e.length<ee)return e;if(e.length>lt)return Q(e)?c:e;if(gt.test(e))return e;let t=e.replace(pt,r=>/^(?:\d+|\D+)$/.
          test(r)?r:c),n=ft.reduce((r,s)=>r.replace(s,""),t.replaceAll(c,""));return Q(n)?c:t}var yt=/[\w!#$%&*+?@^~-]{12,}/g,
          wt=e=>/\w[!#$%&*?@^~]+\w/.test(e)&&/[a-z]/.test(e)&&/[A-Z]/.test(e)&&b(e.replace(/%[\dA-F]{2}|\W/g,"-"))>.55,vt=/(?<![\w+/.-])(?:[A-Za-z\d+]{0,11}\/){0,4}\[redacted\](?:\/(?:\[redacted\]|[A-Za-z\d+]{0,11}(?![\w.-]))){0,8}/g,
          At=e=>e===c||/[A-Z]/.test(e)&&b(e)>.5;function ne(e){let t=G(e,dt,n=>n.replace(yt,r=>wt(r)?c:r).replace(ut,bt));
          return t===e?e:t.replace(vt,n=>n.split("/").map(r=>At(r)?c:r).join("/"))}var kt=6,Et=/\x1b\[[\d;?]{0,20}[a-z]/gi;function Rt(e,t){let n=e;for(let r=0;r<kt;r++){let s=t(n);if(s===n)return n;
          n=s}return c}var xt=e=>F(K(e));var re=e=>Rt(e,t=>ne(J(xt(M(t)))));function se(e,t=400){let n=re(e.replace(Et,"")),r=n.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu,
          " ").trim();return P(r===n?r:re(r),t)}var St="kubernetes:connect",oe=3e3,ae=2e4,gn=32*1024*1024,_t=413,zt=/^E(CONN|NOTFOUND|AI_|HOSTUNREACH|NETUNREACH|TIMEDOUT|PIPE|ADDRNOTAVAIL)/,
          Ot=/ALERT_(\w*CERTIFICATE|UNKNOWN_CA)/,Tt=/CERT|UNABLE_TO_(VERIFY|GET)|INVALID_(CA|PURPOSE)/;function ie(e,t,n){
          let r=e.code??"";return Ot.test(r)?["unauthorized",`${t} rejected the client certificate: ${r}`]:Tt.test(r)?["\
          error",`The certificate of ${t} could not be verified: ${e.message}`]:n?["error",`The response from ${t} was i\
          nterrupted: ${e.message}`]:/^(EPROTO|ERR_O?SSL)/.test(r)?["error",`TLS with ${t} failed: ${e.message}`]:["unre\
          achable",`Could not connect to ${t}: ${zt.test(r)?r:e.message}`]}function T(e,t){let{headers:n,maxBytes:r,proxyHost:s,
          ...o}=t,a=s?`${e.host} through the proxy ${s}`:e.host;return new Promise((i,l)=>{let u=!1,v=!1,C=!1,m=(0,ce.request)(
          e,{...o,rejectUnauthorized:!0,headers:{accept:"application/json","accept-encoding":"gzip","user-agent":"rollca\
          ll",...n}}),A=d=>{C||(C=!0,clearTimeout(Ae),clearTimeout(ke),d())},y=(d,g)=>A(()=>{l(new w(St,d,se(g))),m.destroy()}),
          ve=()=>u||y("unreachable",`No connection to ${a} within ${oe/1e3} s.`),Ae=setTimeout(()=>setImmediate(ve),oe),
          ke=setTimeout(()=>y("error",`${a} did not finish its response within ${ae/1e3} s.`),ae);m.on("socket",d=>{let g=()=>{
          u=!0};"authorized"in d&&d.authorized?g():d.once("secureConnect",g)}),m.on("proxyConnect",({statusCode:d})=>{d!==
          200&&y("unreachable",`Could not connect to ${a}: it answered HTTP ${d}.`)}),m.on("error",d=>{m.reusedSocket&&!v?
          A(()=>i(T(e,t))):y(...ie(d,a,u))}),m.on("response",d=>{v=!0;let g=[],L=0;d.on("data",f=>{if(L+=f.length,L<=r)return void g.
          push(f);A(()=>i({status:_t,body:Buffer.alloc(0),gzipped:!1})),m.destroy()}),d.on("error",f=>y(...ie(f,a,!0))),
          d.on("end",()=>{let f=d.headers["content-encoding"]==="gzip";A(()=>i({status:d.statusCode??0,body:Buffer.concat(
          g),gzipped:f}))})}),m.end()})}var N=(e,t)=>t.map(n=>`${e}!=${n}`).join(),de=["TriggeredScaleUp","ScaledUpGroup","ScaleDown","ScaleDownEmpty"],
          Nt="Pulling Pulled Created Started Killing Unhealthy BackOff Nominated Unconsolidatable DisruptionBlocked".split(
          " "),$t=["default-scheduler","horizontal-pod-autoscaler",...["deployment","replicaset","statefulset","daemonse\
          t","job","cronjob"].map(e=>`${e}-controller`)],$={nodes:{group:"",version:"v1",resource:"nodes",why:"The roll \
          call"},awsAuth:{group:"",version:"v1",resource:"configmaps",namespace:"kube-system",name:"aws-auth",why:"Role \
          mappings"},certificateRequests:{group:"certificates.k8s.io",version:"v1",resource:"certificatesigningrequests",
          why:"Nodes that wait for approval"},daemonSets:{group:"apps",version:"v1",resource:"daemonsets",namespace:"any",
          confinable:!0,why:"Which system pods a node should run"},deployments:{group:"apps",version:"v1",resource:"depl\
          oyments",namespace:"any",confinable:!0,why:"Whether the autoscaler runs"},serviceAccount:{group:"",version:"v1",
          resource:"serviceaccounts",namespace:"any",name:"any",why:"The CNI's and the autoscaler's IAM roles"},warnings:{
          group:"",version:"v1",resource:"events",namespace:"any",fieldSelector:"type=Warning",why:"Why system pods do n\
          ot start"},events:{group:"",version:"v1",resource:"events",namespace:"any",selectBy:["type","reason","source",
          "involvedObject.kind","involvedObject.namespace","involvedObject.name"],added:!0,why:"What an autoscaler says \
          of its launches and drains"},autoscalerEvents:{group:"",version:"v1",resource:"events",namespace:"any",fieldSelector:`\
          source=cluster-autoscaler,${N("reason",de)}`,added:!0,why:"Why cluster-autoscaler adds no node"},notableEvents:{
          group:"",version:"v1",resource:"events",namespace:"any",fieldSelector:`${N("source",$t)},${N("reason",[...de,...Nt])}`,
          added:!0,why:"The same for every autoscaler at once, at a first look"},pods:{group:"",version:"v1",resource:"p\
          ods",namespace:"named",selectBy:["spec.nodeName","spec.serviceAccountName","status.phase"],added:!0,why:"Which\
           container of a system pod fails, and how"},autoscalerStatus:{group:"",version:"v1",resource:"configmaps",namespace:"\
          named",name:"cluster-autoscaler-status",added:!0,why:"cluster-autoscaler's view of its groups"},eniConfigs:{group:"\
          crd.k8s.amazonaws.com",version:"v1alpha1",resource:"eniconfigs",added:!0,why:"The VPC CNI's custom networking"},
          disruptionBudgets:{group:"policy",version:"v1",resource:"poddisruptionbudgets",namespace:"any",added:!0,why:"W\
          hat blocks a drain"},nodePools:{group:"karpenter.sh",version:"v1",resource:"nodepools",why:"Which node class a\
           pool uses"},nodeClaims:{group:"karpenter.sh",version:"v1",resource:"nodeclaims",why:"Launches that fail"},ec2NodeClasses:{
          group:"karpenter.k8s.aws",version:"v1",resource:"ec2nodeclasses",why:"Node classes that select nothing"},autoModeNodeClasses:{
          group:"eks.amazonaws.com",version:"v1",resource:"nodeclasses",why:"The same, under Auto Mode"},betaNodePools:{
          group:"karpenter.sh",version:"v1beta1",resource:"nodepools",why:"Preflight, for Karpenter before 1.0"},betaEc2NodeClasses:{
          group:"karpenter.k8s.aws",version:"v1beta1",resource:"ec2nodeclasses",why:"The same"}},le="/version",ue=`/apis\
          /${$.nodePools.group}`,It=/^[\w.:/-]{0,253}$/;function pe(e,{where:t={}}={}){let n=Object.entries(t).filter(([
          ,r])=>r!==void 0);return n.some(([r,s=""])=>!e.selectBy?.includes(r)||!It.test(s))?null:n.length>0?n.map(r=>r.
          join("=")).join():e.selectBy&&e.namespace==="any"?null:e.fieldSelector}function me(e,t={}){let n=e.namespace==="any"?void 0:"kube-system",r=e.namespace==="kube-system"?n:e.namespace&&
          (t.namespace||n),s=e.name==="any"?t.name:e.name;return`/${[...e.group?["apis",e.group]:["api"],e.version,...r?
          ["namespaces",r]:[],e.resource,...s?[s]:[]].map(encodeURIComponent).join("/")}`}var ge="ROLLCALL_RELAY_HOSTS";var fe="It does not support this request. Update it to the version of the auditor.";var he=/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/;function Lt(e,t){let n=[...t.keys()];if(e.name)return n.length===0;let r=t.
          get("fieldSelector")??void 0,s=e.selectBy&&Object.fromEntries(r?.split(",").map(o=>o.split("="))??[]);return new Set(
          n).size===n.length&&n.every(o=>["limit","continue","fieldSelector"].includes(o))&&/^[1-9]\d{0,3}$/.test(t.get(
          "limit")??"")&&r===pe(e,{where:s})}function Dt(e){if(e===le||e===ue)return!0;let[,t="",n=""]=/^([^?#]*)(?:\?([^#]*))?$/.
          exec(e)??[],r=/\/namespaces\/([^/]+)\//.exec(t)?.[1],s=t.slice(t.lastIndexOf("/")+1);return!he.test(s)||!he.test(
          r??"none")?!1:Object.values($).some(o=>me(o,{namespace:r,name:s})===t&&Lt(o,new URLSearchParams(n)))}function be(e){
          let t=e.includes("://")?e:`https://${e}`;return/^https:/i.test(t)&&URL.canParse(t)?new URL(t).origin:void 0}function Ut(e){
          let{version:t,endpoint:n,path:r,token:s,certificateAuthority:o}=e??{};return t===1&&[n,r,s,o].every(i=>typeof i==
          "string"&&i!=="")}var I=e=>({failure:"refused",message:e});function we(e){let t=new Set(e.split(/[\s,]+/).map(
          be)),n=new ye.Agent({keepAlive:!0});return async r=>{if(!Ut(r))return I("It does not understand the request. U\
          pdate it to the version of the auditor.");let s=be(r.endpoint);if(!s||!t.has(s))return I("This cluster's endpo\
          int is not one that it was deployed for.");if(!Dt(r.path))return I(fe);try{let{status:o,body:a,gzipped:i}=await T(
          new URL(s+r.path),{agent:n,ca:Buffer.from(r.certificateAuthority,"base64"),headers:{authorization:`Bearer ${r.
          token}`},maxBytes:4194304});return{status:o,bodyBase64:a.toString("base64"),gzipped:i}}catch(o){return{failure:D(
          o,"unreachable")?"unreachable":"error",message:U(o)}}}}var Pt=we(process.env[ge]??"");0&&(module.exports={handler});
      Description: Passes Rollcall's fixed GETs to the private API endpoints of this VPC.
      Environment:
        Variables:
          ROLLCALL_RELAY_HOSTS:
            Fn::Join:
              - ","
              - Ref: ClusterEndpoints
      FunctionName:
        Fn::Join:
          - ""
          - - rollcall-relay-
            - Ref: VpcId
      Handler: index.handler
      LoggingConfig:
        LogGroup:
          Ref: LogGroup
      MemorySize: 256
      Role:
        Fn::GetAtt:
          - Role
          - Arn
      Runtime: nodejs24.x
      Timeout: 28
      VpcConfig:
        SecurityGroupIds:
          - Fn::GetAtt:
              - SecurityGroup
              - GroupId
        SubnetIds:
          Ref: SubnetIds
    DependsOn:
      - Role
