no-autoupdate: true
