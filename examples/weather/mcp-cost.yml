name: weather
command: sh examples/weather/server.sh
baseline: examples/weather/baseline.json
threshold-percent: 20%
max-tool-tokens: 200
