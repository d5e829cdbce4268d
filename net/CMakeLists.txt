edge_library(edge_net PUBLIC edge_core PRIVATE PahoMqttCpp::paho-mqttpp3)
