apiVersion: v2
name: wiki
description: A wiki with optional single sign-on
version: 4.6.2
