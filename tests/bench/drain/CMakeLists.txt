add_executable(outbox-drain main.cpp)
target_link_libraries(outbox-drain PRIVATE edge_transport PahoMqttCpp::paho-mqttpp3)
