"""All that touches aiokafka's private parts."""
