- software: Grafana
  form: LDAP TOML
  values: |
    ldap:
      enabled: true
      config: |
        [[servers]]
        host = "ldap.example.com"
        bind_dn = "cn=grafana,dc=example,dc=com"
        bind_password = '@PW@'
- software: Argo CD
  form: dotted key under extra secrets
  values: |
    configs:
      secret:
        extra:
          dex.github.clientSecret: "@PW@"
- software: Alertmanager
  form: PagerDuty routing key
  values: |
    config:
      receivers:
        - name: oncall
          pagerduty_configs:
            - routing_key: "@PW@"
              send_resolved: true
- software: SQL Server
  form: sqlcmd probe
  values: |
    readinessProbe:
      exec:
        command: ["/opt/mssql-tools/bin/sqlcmd", "-S", "localhost", "-U", "sa", "-P", "@PW@", "-Q", "SELECT 1"]
- software: Gitea
  form: upper-case mailer key
  values: |
    gitea:
      config:
        mailer:
          ENABLED: true
          USER: gitea@example.com
          PASSWD: "@PW@"
- software: Hive Metastore
  form: XML name and value pair
  values: |
    hiveSiteXml: |
      <configuration>
        <property>
          <name>javax.jdo.option.ConnectionPassword</name>
          <value>@PW@</value>
        </property>
      </configuration>
- software: Meilisearch
  form: env map master key
  values: |
    environment:
      MEILI_ENV: production
      MEILI_MASTER_KEY: "@PW@"
- software: phpMyAdmin
  form: PHP subscript assignment
  values: |
    config: |
      <?php
      $cfg['Servers'][1]['controluser'] = 'pma';
      $cfg['Servers'][1]['controlpass'] = '@PW@';
- software: Apache Pulsar
  form: prefixed token in auth parameters
  values: |
    broker:
      configData:
        brokerClientAuthenticationPlugin: org.apache.pulsar.client.impl.auth.AuthenticationToken
        brokerClientAuthenticationParameters: "token:@PW@"
- software: Kured
  form: Shoutrrr notification URL
  values: |
    configuration:
      period: 1h
      notifyUrl: gotify://gotify.example.com/@PW@
- software: OpenTelemetry Collector
  form: header map
  values: |
    config:
      exporters:
        otlphttp:
          endpoint: https://abc123.live.dynatrace.com/api/v2/otlp
          headers:
            Authorization: "Api-Token @PW@"
- software: MariaDB Galera
  form: user and password in an INI value
  values: |
    mariadbConfiguration: |
      [galera]
      wsrep_on=ON
      wsrep_sst_method=mariabackup
      wsrep_sst_auth="mariabackup:@PW@"
- software: SQL Server
  form: T-SQL login
  values: |
    initSql: |
      CREATE LOGIN shop WITH PASSWORD = N'@PW@', CHECK_POLICY = OFF;
      GO
- software: prometheus-msteams
  form: Teams webhook URL
  values: |
    connectors:
      - alerts: https://acme.webhook.office.com/webhookb2/5f1c2a90-11aa-4b0e-9c55-0d3e7a6b8c21@7b2e4d10-22bb-4c1f-8d66-1e4f8b7c9d32/IncomingWebhook/@PW@/9c3f5e20-33cc-4d20-9e77-2f509c8dae43
- software: HAProxy
  form: stats auth directive
  values: |
    config: |
      listen stats
        bind :8404
        stats enable
        stats auth admin:@PW@
- software: HAProxy
  form: userlist section
  values: |
    config: |
      userlist admins
        user ops insecure-password @PW@
- software: Nextcloud
  form: PHP array
  values: |
    nextcloud:
      configs:
        smtp.config.php: |
          <?php
          $CONFIG = array (
            'mail_smtpname' => 'cloud',
            'mail_smtppassword' => '@PW@',
          );
- software: RabbitMQ (Bitnami)
  form: Erlang cookie
  values: |
    auth:
      username: app
      erlangCookie: "@PW@"
- software: PgBouncer
  form: userlist file
  values: |
    userlist: |
      "app" "@PW@"
- software: Keycloak
  form: keytool store option
  values: |
    initContainers:
      - name: truststore
        image: eclipse-temurin:21
        command:
          - sh
          - -c
          - keytool -importcert -noprompt -alias ca -file /ca/ca.crt -keystore /trust/trust.jks -storepass @PW@
- software: Keycloak
  form: realm import credential
  values: |
    keycloakConfigCli:
      configuration:
        shop.json: |
          {
            "realm": "shop",
            "users": [{
              "username": "alice",
              "credentials": [{"type": "password", "value": "@PW@", "temporary": false}]
            }]
          }
- software: Redis
  form: requirepass directive
  values: |
    commonConfiguration: |
      appendonly yes
      requirepass @PW@
- software: Dovecot
  form: quoted connect string
  values: |
    configFiles:
      dovecot-sql.conf.ext: |
        driver = mysql
        connect = host=mysql dbname=mail user=dovecot password=@PW@
        default_pass_scheme = SHA512-CRYPT
- software: Caddy
  form: DNS provider token
  values: |
    caddyfile: |
      app.example.com {
        tls {
          dns cloudflare @PW@
        }
        reverse_proxy app:8080
      }
- software: Spring Boot
  form: JSON in an env value
  values: |
    env:
      - name: SPRING_APPLICATION_JSON
        value: '{"spring":{"datasource":{"username":"shop","password":"@PW@"}}}'
- software: Docker CLI
  form: password piped to login
  values: |
    runner:
      preBuildScript: |
        echo "@PW@" | docker login registry.example.com -u ci --password-stdin
- software: atmoz/sftp
  form: user record in env
  values: |
    env:
      SFTP_USERS: "upload:@PW@:1001:100:incoming"
- software: Redis Sentinel
  form: auth-pass directive
  values: |
    sentinel:
      configuration: |
        sentinel monitor mymaster redis-0.redis 6379 2
        sentinel auth-pass mymaster @PW@
- software: OpenLDAP
  form: ldapsearch bind option
  values: |
    customReadinessProbe:
      exec:
        command: ["sh", "-c", "ldapsearch -x -H ldap://localhost:1389 -D cn=admin,dc=example,dc=com -w @PW@ -b dc=example,dc=com"]
- software: Atlantis
  form: netrc file
  values: |
    netrc: |
      machine git.example.com
      login atlantis
      password @PW@
- software: Metabase
  form: env list with short name
  values: |
    extraEnv:
      - name: MB_DB_USER
        value: metabase
      - name: MB_DB_PASS
        value: "@PW@"
- software: New Relic
  form: licence key
  values: |
    global:
      cluster: production
      licenseKey: "@PW@"
- software: Velero
  form: AWS credentials file
  values: |
    credentials:
      secretContents:
        cloud: |
          [default]
          aws_access_key_id=velero
          aws_secret_access_key=@PW@
- software: Postfix
  form: SASL password map
  values: |
    files:
      sasl_passwd: |
        [smtp.example.com]:587 relay@example.com:@PW@
- software: Kafka UI
  form: JAAS line
  values: |
    yamlApplicationConfig:
      kafka:
        clusters:
          - name: main
            properties:
              sasl.jaas.config: 'org.apache.kafka.common.security.scram.ScramLoginModule required username="ui" password="@PW@";'
- software: Camunda
  form: SQL Server JDBC properties
  values: |
    database:
      url: jdbc:sqlserver://mssql:1433;databaseName=camunda;user=camunda;password=@PW@;encrypt=true
- software: OpenResty
  form: Lua method call
  values: |
    serverBlock: |
      access_by_lua_block {
        local red = require("resty.redis"):new()
        red:connect("redis", 6379)
        local ok, err = red:auth("@PW@")
      }
- software: LiveKit
  form: map of key IDs to secrets
  values: |
    livekit:
      keys:
        APIm7Xc2LpQ4: "@PW@"
- software: Redis Commander
  form: colon-separated host record
  values: |
    env:
      - name: REDIS_HOSTS
        value: "cache:redis-master:6379:0:@PW@"
- software: Harbor
  form: top-level admin key
  values: |
    externalURL: https://harbor.example.com
    harborAdminPassword: "@PW@"
- software: PostgreSQL
  form: variable before a command
  values: |
    initContainers:
      - name: wait
        image: postgres:16
        command: ["sh", "-c", "until PGPASSWORD=@PW@ psql -h postgres -U app -c 'select 1'; do sleep 2; done"]
- software: Datadog Agent
  form: application key
  values: |
    datadog:
      site: datadoghq.eu
      appKey: "@PW@"
- software: Consul
  form: JSON gossip key
  values: |
    server:
      extraConfig: |
        {"log_level": "INFO", "encrypt": "@PW@"}
- software: Falcosidekick
  form: Discord webhook URL
  values: |
    config:
      discord:
        webhookurl: https://discord.com/api/webhooks/1093847561029384756/@PW@
        minimumpriority: warning
- software: GitLab
  form: curl header in a job
  values: |
    job:
      script: |
        curl --request POST --header "PRIVATE-TOKEN: @PW@" "https://gitlab.example.com/api/v4/projects/42/pipeline?ref=main"
- software: Mattermost
  form: Go MySQL DSN
  values: |
    externalDB:
      enabled: true
      externalDriverType: mysql
      externalConnectionString: "mmuser:@PW@@tcp(mysql:3306)/mattermost?charset=utf8mb4,utf8"
- software: Rocket.Chat
  form: MongoDB URL with several hosts
  values: |
    externalMongodbUrl: mongodb://rocket:@PW@@mongo-0:27017,mongo-1:27017/rocketchat?replicaSet=rs0
- software: WordPress
  form: PHP define
  values: |
    wordpressExtraConfigContent: |
      define('WP_REDIS_HOST', 'redis');
      define('WP_REDIS_PASSWORD', '@PW@');
- software: InfluxDB 2
  form: admin token
  values: |
    adminUser:
      organization: acme
      bucket: default
      token: "@PW@"
- software: MySQL
  form: SQL identified with a plugin
  values: |
    initdbScripts:
      exporter.sql: |
        CREATE USER 'exporter'@'%' IDENTIFIED WITH mysql_native_password BY '@PW@';
- software: Kubernetes Event Exporter
  form: Slack token in a receiver list
  values: |
    config:
      receivers:
        - name: slack
          slack:
            token: "@PW@"
            channel: "#events"
- software: Keycloak
  form: env list as text
  values: |
    extraEnv: |
      - name: KEYCLOAK_ADMIN
        value: admin
      - name: KEYCLOAK_ADMIN_PASSWORD
        value: @PW@
- software: cert-manager
  form: Secret manifest as text
  values: |
    extraObjects:
      - |
        apiVersion: v1
        kind: Secret
        metadata:
          name: cloudflare
        stringData:
          api-token: @PW@
- software: Elasticsearch
  form: curl user option
  values: |
    lifecycle:
      postStart:
        exec:
          command:
            - bash
            - -c
            - |
              curl -s -u elastic:@PW@ -XPUT http://localhost:9200/_index_template/logs -H 'Content-Type: application/json' -d @/tpl.json
- software: Prometheus
  form: scrape authorization credentials
  values: |
    prometheus:
      prometheusSpec:
        additionalScrapeConfigs:
          - job_name: home-assistant
            authorization:
              type: Bearer
              credentials: "@PW@"
            static_configs:
              - targets: ["home-assistant:8123"]
- software: OpenLDAP
  form: LDIF entry
  values: |
    customLdifFiles:
      01-users.ldif: |
        dn: uid=svc,ou=people,dc=example,dc=com
        objectClass: inetOrgPerson
        uid: svc
        userPassword: @PW@
- software: Valkey
  form: ACL user line
  values: |
    commonConfiguration: |
      user default off
      user worker on >@PW@ ~jobs:* +@all
- software: Trino
  form: catalog properties
  values: |
    catalogs:
      sales: |
        connector.name=postgresql
        connection-url=jdbc:postgresql://postgres:5432/sales
        connection-user=trino
        connection-password=@PW@
- software: WireGuard
  form: interface key
  values: |
    configFiles:
      wg0.conf: |
        [Interface]
        Address = 10.13.13.1/24
        PrivateKey = @PW@
- software: Gitea
  form: comma-separated options for a Redis session store
  values: |
    gitea:
      config:
        session:
          PROVIDER: redis
          PROVIDER_CONFIG: "network=tcp,addr=redis:6379,password=@PW@,db=0,pool_size=100"
- software: Sentry SDK
  form: key as the DSN user
  values: |
    env:
      SENTRY_DSN: https://@PW@@o123456.ingest.sentry.io/4501
- software: Dapr
  form: component metadata list
  values: |
    components:
      - name: statestore
        type: state.redis
        metadata:
          - name: redisHost
            value: redis-master:6379
          - name: redisPassword
            value: "@PW@"
- software: ZITADEL
  form: master key
  values: |
    zitadel:
      masterkey: "@PW@"
      configmapConfig:
        ExternalDomain: id.example.com
- software: Celery Flower
  form: Redis URL with no user
  values: |
    env:
      CELERY_BROKER_URL: redis://:@PW@@redis-master:6379/0
- software: Argo CD
  form: PEM private key
  values: |
    configs:
      credentialTemplates:
        ssh-creds:
          url: git@github.com:acme
          sshPrivateKey: |
            -----BEGIN OPENSSH PRIVATE KEY-----
            @PW@
            -----END OPENSSH PRIVATE KEY-----
- software: Hasura
  form: PostgreSQL URL
  values: |
    extraEnvs:
      - name: HASURA_GRAPHQL_DATABASE_URL
        value: postgres://hasura:@PW@@postgres:5432/app?sslmode=require
- software: Keycloak
  form: curl form field
  values: |
    setup:
      script: |
        curl -s http://keycloak:8080/realms/shop/protocol/openid-connect/token \
          -d grant_type=client_credentials -d client_id=setup \
          -d "client_secret=@PW@"
- software: Telegraf
  form: libpq keyword string
  values: |
    config:
      inputs:
        - postgresql:
            address: "host=postgres user=telegraf password=@PW@ sslmode=disable"
- software: GitLab Runner
  form: cache TOML
  values: |
    runners:
      config: |
        [[runners]]
          [runners.cache.s3]
            ServerAddress = "minio:9000"
            AccessKey = "runner"
            SecretKey = "@PW@"
- software: SonarQube
  form: JVM system property
  values: |
    jvmOpts: "-Xmx2g -Djavax.net.ssl.trustStore=/certs/trust.jks -Djavax.net.ssl.trustStorePassword=@PW@"
