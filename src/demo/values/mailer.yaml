replicaCount: 2
image:
  repository: registry.example.org/mailer
env:
  SMTP_HOST: smtp.example.org
