edge_library(edge_net PUBLIC edge_core PRIVATE absl::strings OpenSSL::SSL PahoMqttCpp::paho-mqttpp3)
