ha: true
