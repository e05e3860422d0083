apiVersion: v2
name: payments-api
description: Takes card payments
version: 2.3.0
appVersion: "1.0.0"
