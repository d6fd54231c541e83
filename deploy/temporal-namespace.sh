# Create the namespace, once Temporal answers. One that exists keeps its retention.
set -eu

exists() { temporal operator namespace describe --namespace default >/dev/null 2>&1; }

for _ in $(seq 60); do
    exists && exit 0
    temporal operator namespace create --namespace default --retention 720h || true
    sleep 2
done
exit 1
