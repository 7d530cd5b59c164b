"""All that touches aiokafka's private parts. tests/kafka/test_compat.py fails once a patch can go."""
