"""Step 3: from readings to one verdict. Start at `decide`. No Kafka, network, files, clock or metrics."""
