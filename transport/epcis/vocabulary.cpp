#include "transport/epcis/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "transport/epcis/uri.h"

namespace edge::epcis {
namespace {

// clang-format off
constexpr std::string_view kActionWords[] = {"ADD", "OBSERVE", "DELETE"};
constexpr std::string_view kBizStepWords[] = {
    "accepting", "arriving", "assembling", "collecting", "commissioning", "consigning",
    "creating_class_instance", "cycle_counting", "decommissioning", "departing", "destroying",
    "disassembling", "dispensing", "encoding", "entering_exiting", "holding", "inspecting",
    "installing", "killing", "loading", "other", "packing", "picking", "receiving", "removing",
    "repackaging", "repairing", "replacing", "reserving", "retail_selling", "sampling",
    "sensor_reporting", "shipping", "staging_outbound", "stock_taking", "stocking", "storing",
    "transporting", "unloading", "unpacking", "void_shipping"};
constexpr std::string_view kDispositionWords[] = {
    "active", "available", "completeness_inferred", "completeness_verified", "conformant",
    "container_closed", "container_open", "damaged", "destroyed", "dispensed", "disposed",
    "encoded", "expired", "in_progress", "in_transit", "inactive", "mismatch_class",
    "mismatch_instance", "mismatch_quantity", "needs_replacement", "no_pedigree_match",
    "non_conformant", "non_sellable_other", "partially_dispensed", "recalled", "reserved",
    "retail_sold", "returned", "sellable_accessible", "sellable_not_accessible", "stolen",
    "unavailable", "unknown"};
constexpr std::string_view kTransactionTypeWords[] = {
    "bol", "cert", "desadv", "inv", "pedigree", "po", "poc", "prodorder", "recadv", "rma",
    "testprd", "testres", "upevt"};
constexpr std::string_view kPartyTypeWords[] = {
    "location", "owning_party", "possessing_party"};
constexpr std::string_view kErrorReasonWords[] = {
    "did_not_occur", "incorrect_data"};
constexpr std::string_view kComponentWords[] = {
    "altitude", "axial_distance", "azimuth", "easting", "elevation_angle", "height", "latitude",
    "longitude", "northing", "polar_angle", "spherical_radius", "x", "y", "z"};
constexpr std::string_view kMeasurementWords[] = {
    "AbsoluteHumidity", "AbsorbedDose", "AbsorbedDoseRate", "Acceleration", "Altitude",
    "AmountOfSubstance", "AmountOfSubstancePerUnitVolume", "Angle", "AngularAcceleration",
    "AngularMomentum", "AngularVelocity", "Area", "Capacitance", "Conductance", "Conductivity",
    "Count", "Density", "Dimensionless", "DoseEquivalent", "DoseEquivalentRate",
    "DynamicViscosity", "ElectricCharge", "ElectricCurrent", "ElectricCurrentDensity",
    "ElectricFieldStrength", "Energy", "Exposure", "Force", "Frequency", "Illuminance",
    "Inductance", "Irradiance", "KinematicViscosity", "Length", "LinearMomentum", "Luminance",
    "LuminousFlux", "LuminousIntensity", "MagneticFlux", "MagneticFluxDensity",
    "MagneticVectorPotential", "Mass", "MassConcentration", "MassFlowRate", "MassPerAreaTime",
    "MemoryCapacity", "MolalityOfSolute", "MolarEnergy", "MolarMass", "MolarVolume", "Power",
    "Pressure", "RadiantFlux", "RadiantIntensity", "Radioactivity", "RelativeHumidity",
    "Resistance", "Resistivity", "SolidAngle", "SpecificVolume", "Speed", "SurfaceDensity",
    "SurfaceTension", "Temperature", "Time", "Torque", "Voltage", "Volume", "VolumeFlowRate",
    "VolumeFraction", "VolumetricFlux", "Wavenumber"};
constexpr std::string_view kSensorAlertWords[] = {
    "ALARM_CONDITION", "ERROR_CONDITION"};
// clang-format on

constexpr std::array<std::string_view, 3> kWebVocabulary = {"https://gs1.org/voc/",
                                                            "https://www.gs1.org/voc/", "gs1:"};

/// GS1 keeps these for its own words, so a URI in them that is no such word is a slip.
constexpr std::string_view kReservedStarts[] = {
    "urn:epcglobal:cbv",        "https://ref.gs1.org/cbv/", "https://ns.gs1.org/cbv/",
    "http://ns.gs1.org/cbv/",   "https://gs1.org/voc/",     "http://gs1.org/voc/",
    "https://www.gs1.org/voc/", "http://www.gs1.org/voc/",  "cbv:"};

/// A longer list would bury the message.
constexpr std::size_t kMostWordsListed = 14;

}  // namespace

constinit const Vocabulary kActions = {"action", kActionWords, {}};
constinit const Vocabulary kBizSteps = {
    "business step",
    kBizStepWords,
    {"urn:epcglobal:cbv:bizstep:", "https://ref.gs1.org/cbv/BizStep-", "cbv:BizStep-"}};
constinit const Vocabulary kDispositions = {
    "disposition",
    kDispositionWords,
    {"urn:epcglobal:cbv:disp:", "https://ref.gs1.org/cbv/Disp-", "cbv:Disp-"}};
constinit const Vocabulary kTransactionTypes = {
    "business transaction type",
    kTransactionTypeWords,
    {"urn:epcglobal:cbv:btt:", "https://ref.gs1.org/cbv/BTT-", "cbv:BTT-"}};
constinit const Vocabulary kPartyTypes = {
    "source or destination type",
    kPartyTypeWords,
    {"urn:epcglobal:cbv:sdt:", "https://ref.gs1.org/cbv/SDT-", "cbv:SDT-"}};
constinit const Vocabulary kErrorReasons = {
    "error reason",
    kErrorReasonWords,
    {"urn:epcglobal:cbv:er:", "https://ref.gs1.org/cbv/ER-", "cbv:ER-"}};
constinit const Vocabulary kComponents = {
    "component",
    kComponentWords,
    {"urn:epcglobal:cbv:comp:", "https://ref.gs1.org/cbv/Comp-", "cbv:Comp-"}};
constinit const Vocabulary kMeasurements = {"measurement type", kMeasurementWords, kWebVocabulary};
constinit const Vocabulary kSensorAlerts = {"sensor exception", kSensorAlertWords, kWebVocabulary};

std::string_view Vocabulary::spell(std::string_view text) const {
  std::string_view word = text;
  for (const std::string_view start : uri_starts) {
    if (!start.empty() && text.starts_with(start)) word.remove_prefix(start.size());
  }
  for (const std::string_view known : words) {
    if (known.size() == word.size() && equalsIgnoringCase(known, word)) return known;
  }
  const bool open = !uri_starts.front().empty();
  const bool reserved = std::ranges::any_of(
      kReservedStarts, [text](std::string_view start) { return text.starts_with(start); });
  if (open && !reserved && word == text && isUri(text)) return text;

  std::string hint = didYouMean(word, words);
  if (hint.empty()) {
    hint = words.size() <= kMostWordsListed ? fmt::format("; use one of {}", fmt::join(words, ", "))
                                            : "; use a word of GS1's Core Business Vocabulary";
    if (open) hint += ", or a URI of your own";
  }
  throw Error(fmt::format("unknown {} {}{}", name, quote(text), hint));
}

}  // namespace edge::epcis
