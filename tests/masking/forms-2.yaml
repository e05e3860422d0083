- software: Pi-hole
  form: run-together env name
  values: |
    extraEnvVars:
      TZ: Europe/Berlin
      WEBPASSWORD: "@PW@"
- software: Kaniko
  form: Docker config JSON
  values: |
    dockerConfig: |
      {"auths": {"registry.example.com": {"auth": "@PW@"}}}
- software: Authelia
  form: nested value under an encryption key
  values: |
    configMap:
      storage:
        encryption_key:
          value: "@PW@"
- software: OpenTelemetry SDK
  form: header list in an env value
  values: |
    env:
      - name: OTEL_EXPORTER_OTLP_ENDPOINT
        value: https://api.honeycomb.io
      - name: OTEL_EXPORTER_OTLP_HEADERS
        value: "x-honeycomb-team=@PW@,x-honeycomb-dataset=shop"
- software: Grafana
  form: numbered data source header
  values: |
    datasources:
      datasources.yaml:
        apiVersion: 1
        datasources:
          - name: InfluxDB
            type: influxdb
            jsonData:
              httpHeaderName1: Authorization
            secureJsonData:
              httpHeaderValue1: "Token @PW@"
- software: PostgreSQL (Bitnami)
  form: global admin key
  values: |
    global:
      postgresql:
        auth:
          postgresPassword: "@PW@"
          database: orders
- software: Apache APISIX
  form: admin credentials by role
  values: |
    apisix:
      admin:
        credentials:
          admin: "@PW@"
- software: ingress-nginx
  form: header in a snippet
  values: |
    ingress:
      annotations:
        nginx.ingress.kubernetes.io/configuration-snippet: |
          proxy_set_header Authorization "Bearer @PW@";
- software: RabbitMQ
  form: Erlang terms
  values: |
    advancedConfiguration: |
      [{rabbitmq_auth_backend_ldap, [
        {servers, ["ldap.example.com"]},
        {dn_lookup_bind, {"cn=rabbit,dc=example,dc=com", "@PW@"}}
      ]}].
- software: Argo CD Notifications
  form: webhook header in embedded YAML
  values: |
    notifications:
      notifiers:
        service.webhook.github: |
          url: https://api.github.com
          headers:
            - name: Authorization
              value: token @PW@
- software: KEDA
  form: Service Bus connection string
  values: |
    env:
      - name: SERVICEBUS_CONNECTION
        value: "Endpoint=sb://acme.servicebus.windows.net/;SharedAccessKeyName=listen;SharedAccessKey=@PW@"
- software: BIND
  form: TSIG key block
  values: |
    namedConf: |
      key "externaldns" {
        algorithm hmac-sha256;
        secret "@PW@";
      };
- software: Tomcat
  form: XML attribute
  values: |
    configFiles:
      tomcat-users.xml: |
        <tomcat-users>
          <user username="deployer" password="@PW@" roles="manager-script"/>
        </tomcat-users>
- software: Alertmanager
  form: Slack webhook URL
  values: |
    config:
      global:
        slack_api_url: https://hooks.slack.com/services/T024BE7LD/B01N4QK8Z2M/@PW@
- software: MariaDB
  form: my.cnf client section
  values: |
    primary:
      configuration: |
        [mysqld]
        max_connections=500
        [client]
        user=backup
        password=@PW@
- software: MinIO
  form: list of users
  values: |
    users:
      - accessKey: backup
        secretKey: "@PW@"
        policy: readwrite
- software: ASP.NET Core
  form: ADO.NET connection string
  values: |
    env:
      ConnectionStrings__Default: "Server=mysql;Database=shop;Uid=shop;Pwd=@PW@;"
- software: PostgreSQL
  form: SQL create user
  values: |
    primary:
      initdb:
        scripts:
          users.sql: |
            CREATE USER reporting WITH ENCRYPTED PASSWORD '@PW@';
            GRANT pg_read_all_data TO reporting;
- software: MariaDB
  form: SQL grant
  values: |
    initdbScripts:
      grants.sql: |
        GRANT ALL PRIVILEGES ON wiki.* TO 'wiki'@'%' IDENTIFIED BY '@PW@';
        FLUSH PRIVILEGES;
- software: RabbitMQ
  form: positional password in rabbitmqctl
  values: |
    initScripts:
      users.sh: |
        rabbitmqctl add_user monitor @PW@
        rabbitmqctl set_user_tags monitor monitoring
- software: Langfuse
  form: salt with nested value
  values: |
    langfuse:
      salt:
        value: "@PW@"
- software: Grafana Alloy
  form: basic auth block
  values: |
    alloy:
      configMap:
        content: |
          prometheus.remote_write "cloud" {
            endpoint {
              url = "https://prometheus.example.com/api/prom/push"
              basic_auth {
                username = "184220"
                password = "@PW@"
              }
            }
          }
- software: MySQL
  form: attached short flag in a script
  values: |
    backup:
      script: |
        mysqldump -h mysql -u root -p@PW@ --all-databases | gzip > /backup/all.sql.gz
- software: RabbitMQ
  form: sysctl-style config
  values: |
    extraConfiguration: |
      default_user = admin
      default_pass = @PW@
- software: Traefik
  form: Secret manifest with stringData
  values: |
    extraObjects:
      - apiVersion: v1
        kind: Secret
        metadata:
          name: dashboard-auth
        stringData:
          users: "admin:$apr1$H6uskkkW$@PW@"
- software: Dex
  form: LDAP bind key
  values: |
    config:
      connectors:
        - type: ldap
          id: ldap
          name: LDAP
          config:
            host: ldap.example.com:636
            bindDN: cn=dex,dc=example,dc=com
            bindPW: "@PW@"
- software: Apache Airflow
  form: Azure SAS URL
  values: |
    env:
      - name: REPORTS_URL
        value: "https://acme.blob.core.windows.net/reports?sv=2022-11-02&sp=rw&se=2027-01-01&sr=c&sig=@PW@"
- software: Argo Workflows
  form: token as Git URL user
  values: |
    env:
      - name: GIT_REPO
        value: https://@PW@@github.com/acme/pipelines.git
- software: GitLab Runner
  form: runner token
  values: |
    gitlabUrl: https://gitlab.example.com/
    runnerToken: "@PW@"
- software: pgAdmin
  form: pgpass file
  values: |
    extraFiles:
      pgpass: |
        postgres.db.svc:5432:*:postgres:@PW@
- software: Jenkins
  form: configuration as code credential
  values: |
    controller:
      JCasC:
        configScripts:
          creds: |
            credentials:
              system:
                domainCredentials:
                  - credentials:
                      - string:
                          id: sonar
                          scope: GLOBAL
                          secret: "@PW@"
- software: Ory Kratos
  form: list of cookie secrets
  values: |
    kratos:
      config:
        secrets:
          cookie:
            - "@PW@"
- software: Fluentd
  form: Splunk match block
  values: |
    fileConfigs:
      04_outputs.conf: |
        <match **>
          @type splunk_hec
          hec_host splunk.example.com
          hec_token @PW@
        </match>
- software: Liquibase
  form: Oracle thin JDBC URL
  values: |
    env:
      LIQUIBASE_COMMAND_URL: jdbc:oracle:thin:shop/@PW@@//oracle:1521/ORCLPDB1
- software: BookStack
  form: Laravel application key
  values: |
    env:
      APP_URL: https://wiki.example.com
      APP_KEY: "base64:@PW@"
- software: Docker Registry
  form: htpasswd hash
  values: |
    secrets:
      htpasswd: |
        ci:$2y$05$@PW@
- software: Prometheus
  form: map of basic auth users
  values: |
    web:
      config:
        basic_auth_users:
          admin: "$2b$12$@PW@"
- software: Synapse
  form: macaroon key
  values: |
    config:
      serverName: example.com
      macaroonSecretKey: "@PW@"
- software: Fluent Bit
  form: output section
  values: |
    config:
      outputs: |
        [OUTPUT]
            Name        es
            Host        elasticsearch
            HTTP_User   fluent
            HTTP_Passwd @PW@
- software: Thanos
  form: object store YAML as text
  values: |
    objstoreConfig: |
      type: S3
      config:
        bucket: thanos
        access_key: thanos
        secret_key: @PW@
- software: SNMP exporter
  form: community string in embedded YAML
  values: |
    config: |
      auths:
        switches:
          version: 2
          community: @PW@
- software: Neo4j
  form: user and password in one env value
  values: |
    env:
      NEO4J_AUTH: "neo4j/@PW@"
- software: Redis
  form: probe argument list
  values: |
    customLivenessProbe:
      exec:
        command:
          - redis-cli
          - -a
          - "@PW@"
          - ping
- software: MinIO client
  form: positional secret
  values: |
    provisioning:
      extraCommands:
        - mc alias set backup https://s3.example.com backup-user @PW@
- software: Kibana
  form: probe header list
  values: |
    readinessProbe:
      httpGet:
        path: /api/status
        port: 5601
        httpHeaders:
          - name: Authorization
            value: "Basic @PW@"
- software: Kafka (Bitnami)
  form: list of client passwords
  values: |
    sasl:
      client:
        users:
          - orders
        passwords:
          - "@PW@"
- software: Logstash
  form: pipeline output
  values: |
    logstashPipeline:
      logstash.conf: |
        output {
          elasticsearch {
            hosts => ["https://elasticsearch:9200"]
            user => "logstash_writer"
            password => "@PW@"
          }
        }
- software: NATS
  form: short key in a user list
  values: |
    config:
      merge:
        authorization:
          users:
            - user: orders
              pass: "@PW@"
- software: Prometheus DingTalk webhook
  form: token in a query string
  values: |
    config:
      targets:
        ops:
          url: https://oapi.dingtalk.com/robot/send?access_token=@PW@
- software: Renovate
  form: npmrc token
  values: |
    renovate:
      npmrc: |
        registry=https://npm.example.com/
        //npm.example.com/:_authToken=@PW@
- software: Mosquitto
  form: bridge config
  values: |
    config: |
      connection cloud
      address mqtt.example.com:8883
      remote_username edge
      remote_password @PW@
- software: ExternalDNS
  form: map of flags
  values: |
    extraArgs:
      pdns-server: http://powerdns:8081
      pdns-api-key: "@PW@"
- software: Superset
  form: Python setting
  values: |
    configOverrides:
      secret: |
        SECRET_KEY = '@PW@'
- software: Nacos
  form: JDBC query parameter
  values: |
    env:
      - name: DB_URL_0
        value: jdbc:mysql://mysql:3306/nacos?user=nacos&password=@PW@&useSSL=false
- software: Redis
  form: server flag in a flow list
  values: |
    master:
      extraFlags: ["--maxmemory", "512mb", "--requirepass", "@PW@"]
- software: Ceph CSI
  form: Secret manifest with data
  values: |
    extraDeploy:
      - apiVersion: v1
        kind: Secret
        metadata:
          name: ceph-user
        type: kubernetes.io/rbd
        data:
          key: "@PW@"
- software: Restic
  form: shell export
  values: |
    cronjob:
      script: |
        export RESTIC_REPOSITORY=s3:s3.example.com/backups
        export RESTIC_PASSWORD='@PW@'
        restic backup /data
- software: Kafka Connect
  form: Schema Registry user info
  values: |
    configurationOverrides:
      value.converter.basic.auth.credentials.source: USER_INFO
      value.converter.basic.auth.user.info: "connect:@PW@"
- software: cloudflared
  form: flag and value as separate items
  values: |
    args:
      - tunnel
      - --no-autoupdate
      - run
      - --token
      - "@PW@"
- software: MongoDB
  form: JavaScript createUser
  values: |
    initdbScripts:
      user.js: |
        db.getSiblingDB("shop").createUser({ user: "shop", pwd: "@PW@", roles: ["readWrite"] });
- software: ZooKeeper
  form: JAAS user entry
  values: |
    configFiles:
      jaas.conf: |
        Server {
          org.apache.zookeeper.server.auth.DigestLoginModule required
          user_kafka="@PW@";
        };
- software: Apache Airflow
  form: Fernet key
  values: |
    executor: CeleryExecutor
    fernetKey: "@PW@"
- software: Tailscale
  form: auth key in env list
  values: |
    env:
      - name: TS_USERSPACE
        value: "true"
      - name: TS_AUTHKEY
        value: "tskey-auth-@PW@"
- software: ClickHouse
  form: XML user element
  values: |
    usersExtraOverrides: |
      <clickhouse>
        <users>
          <analyst>
            <password>@PW@</password>
            <profile>readonly</profile>
          </analyst>
        </users>
      </clickhouse>
- software: Azure Functions
  form: storage connection string
  values: |
    env:
      AzureWebJobsStorage: "DefaultEndpointsProtocol=https;AccountName=acme;AccountKey=@PW@;EndpointSuffix=core.windows.net"
- software: Vault
  form: HCL transit seal
  values: |
    server:
      ha:
        config: |
          seal "transit" {
            address  = "https://vault-root:8200"
            token    = "@PW@"
            key_name = "autounseal"
          }
- software: Coturn
  form: static auth secret
  values: |
    extraTurnserverConfiguration: |
      realm=turn.example.com
      use-auth-secret
      static-auth-secret=@PW@
- software: GitLab Omnibus
  form: Ruby hash assignment
  values: |
    omnibusConfig: |
      gitlab_rails['smtp_enable'] = true
      gitlab_rails['smtp_user_name'] = "gitlab"
      gitlab_rails['smtp_password'] = "@PW@"
- software: OAuth2 Proxy
  form: flag with equals sign
  values: |
    extraArgs:
      - --provider=oidc
      - --cookie-secret=@PW@
- software: Apache Spark
  form: dotted Hadoop property
  values: |
    sparkConf:
      spark.hadoop.fs.s3a.endpoint: http://minio:9000
      spark.hadoop.fs.s3a.secret.key: "@PW@"
