apiVersion: v2
name: web-service
description: Runs one container
version: 1.0.0
