#!/bin/sh
echo warming
curl -s "http://localhost:8080/warm" || exit 1
